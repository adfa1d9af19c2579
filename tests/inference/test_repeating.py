"""What an invocation repeats of earlier replies."""

from cursord.channels.inference.reply import ModelReply
from cursord.generated import aiserver as ai
from cursord.sim import Mcp
from tests.support.turns import completed, serve


def test_an_unsigned_copy_does_not_replace_signed_reasoning():
    reply = ModelReply("i1")
    reply.read(ai.InferenceStreamResponse(thinking_part={"text": "Hm.", "signature": "signed", "is_final": True}))
    reply.read(ai.InferenceStreamResponse(response_info={"messages": [{"reasoning_parts": [{"text": "Hm."}]}]}))
    reply.finish(ai.RunInferenceInvocationEnd())
    assert [(part.text, part.signature) for part in reply.message().reasoning_parts] == [("Hm.", "signed")]


async def test_an_earlier_turns_call_has_the_name_that_the_tool_is_offered_by(sim, client):
    tools = [{"name": "search.issues", "server": "my tracker"}]
    sim.script([Mcp("mcp__my_tracker__search_issues", {}), "Found."], "Welcome.")
    await client.start("Look.", tools=tools)
    completed(await serve(client))
    completed(await client.turn("Thanks.", tools=tools))
    [request] = [sent.invoke_model.request for sent in sim.inferences[1].received if sent.HasField("invoke_model")]
    called = [call.tool_name for message in request.messages for call in message.tool_calls]
    assert called == [tool.name for tool in request.tools] == ["mcp__my_tracker__search_issues"]

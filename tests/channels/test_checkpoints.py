import hashlib

from cursord.channels.checkpoints import missing_blobs
from cursord.generated import agent as pb
from cursord.journal.reachability import unreachable_blobs


class Blobs(dict):
    def put(self, data):
        data = data if isinstance(data, bytes) else data.SerializeToString()
        self[blob_id := hashlib.sha256(data).digest()] = data
        return blob_id

    def ids(self):
        return list(self)


def conversation(blobs):
    image = pb.SelectedImage(blob_id=blobs.put(b"image"))
    user = blobs.put(pb.UserMessage(text="hi", selected_context={"selected_images": [image]}))
    turn = pb.ConversationTurnStructure(agent_conversation_turn={"user_message": user, "steps": [blobs.put(b"step")]})
    child = pb.SubagentPersistedState(conversation_state={"todos": [blobs.put(b"todo")]})
    return pb.ConversationStateStructure(
        root_prompt_messages_json=[blobs.put(b"{}"), b""],
        turns=[blobs.put(turn)],
        subagent_state_refs={"a": blobs.put(child)},
    )


def test_each_required_blob_is_missed():
    blobs = Blobs()
    state = conversation(blobs)
    assert missing_blobs(state, b"", blobs) == set()
    for blob_id in blobs:
        assert missing_blobs(state, b"", Blobs({k: v for k, v in blobs.items() if k != blob_id})) == {blob_id}


def test_what_the_predecessor_names_is_not_looked_up():
    state = conversation(Blobs())
    assert missing_blobs(state, state.SerializeToString(), Blobs()) == set()


def test_pruning_keeps_ids_in_unknown_fields_at_any_offset():
    blobs = Blobs()
    state = conversation(blobs).SerializeToString()
    hidden = [blobs.put(b"x" * offset + blobs.put(b"deep %d" % offset)) for offset in range(9)]
    garbage = blobs.put(b"old step" + (also_garbage := blobs.put(b"older")))
    assert set(unreachable_blobs(state + b"?".join(hidden), blobs)) == {garbage, also_garbage}

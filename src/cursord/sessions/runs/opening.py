"""What a Run is opened with: the offer, the instructions, and the first message."""

import uuid
from collections.abc import Sequence

import trio

from cursord.api.attachments import MAX_IMAGE_BYTES, image_bytes
from cursord.api.messages import Image, Message, ProjectContext
from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb
from cursord.sessions import transcript, trimming
from cursord.sessions.entry import Entry
from cursord.sessions.state import Conversation, Leftover, Setup, digest
from cursord.sessions.turn import Turn
from cursord.wire import history, offer, requests
from cursord.wire.host_tools import catalogue_of

MAX_IMAGES = 20  # Claude's limit for a request.
CARRY_ON = (
    "(You had already begun on this. The record above ends with that work, and with anything that I added since. "
    "Carry on from there, and do not redo what is done.)"
)
UNANSWERED = (
    "(Background: I sent this earlier, but that turn was cut off. Act on it only if what follows asks for that.)"
)
FROM_THE_TOP = "(My current request, which is given in full below.)"


def instructions(setup: Setup) -> tuple[str, str]:
    return setup.system, offer.guidance(setup.cwd, setup.capabilities, catalogue_of(setup.tools))


def fingerprint(texts: tuple[str, str]) -> tuple[str, str]:
    return digest(texts[0]), digest(texts[1])


def changed_instructions(setup: Setup, told: tuple[str, str]) -> str:
    """Cursor reads rules once, when a conversation begins. A later change has to go in a message."""
    current = instructions(setup)
    subjects = ("instructions", "notes on your tools")
    return "\n\n".join(
        f"<instructions>\nFrom now on, these are your {subject}, in place of any earlier ones.\n"
        f"{history.escape(text) or '(none)'}\n</instructions>"
        for subject, text, before in zip(subjects, current, told, strict=True)
        if digest(text) != before
    )


def new_conversation(turn: Turn, account: str, config: TurnsConfig) -> Conversation:
    setup, earlier = turn.session.setup, turn.session.conversation
    conversation_id = str(uuid.uuid4())
    group_id = earlier.group_id if earlier and earlier.account == account else conversation_id
    rules = instructions(setup) if config.system_prompt == "rule" else ("", "")
    return Conversation(conversation_id, group_id, account, setup.cwd, rules, _with_live_parts(setup.project, {}))


def offer_for(turn: Turn, conversation: Conversation, config: TurnsConfig) -> offer.Offer:
    setup = turn.session.setup
    project = _with_live_parts(conversation.project, setup.project)
    catalogue = catalogue_of(setup.tools)
    return offer.Offer(
        setup.cwd,
        setup.capabilities,
        catalogue,
        turn.row.mode,
        config.web_search,
        conversation.rules,
        project,
        setup.replacements,
    )


def refresh(offered: offer.Offer, setup: Setup) -> None:
    """A stateless host can change its tools in mid-turn."""
    offered.catalogue, offered.capabilities = catalogue_of(setup.tools), setup.capabilities


async def first_action(turn: Turn, entry: Entry, offered: offer.Offer, config: TurnsConfig) -> pb.ConversationAction:
    """The action follows from the checkpoint that the session has: this turn's, an earlier one, or none."""
    session, state = turn.session, turn.state
    if state.compacts:
        return requests.summarize()
    if turn.has_checkpoint:
        return requests.resume()
    parts: list[str] = []
    request = turn.message.get("text", "")
    if session.checkpoint:
        told, texts = session.checkpoint.told, [*map(_words, state.lead), request]
        earlier = [leftover.message for leftover in state.lead]
    else:
        earlier, begun = await _record(turn) if session.seq > 1 else ([], False)
        told, texts = fingerprint((offered.rules[0], offered.rules[1])), [request, CARRY_ON * begun]
        parts, dropped = (
            await trio.to_thread.run_sync(history.render, earlier, state.selection.window) if earlier else ([], 0)
        )
        if dropped:
            text = f"{dropped} early messages no longer fit the model's window, and were left out."
            turn.tell(entry, {"notice": {"code": "HISTORY_SHORTENED", "text": text}})
        hold_steers(turn, entry)
    images = _newest_images([*earlier, turn.message])
    if lost := sum(len(message.get("images", [])) for message in (*earlier, turn.message)) - len(images):
        text = f"The oldest {lost} of this conversation's images no longer fit, and were left out."
        turn.tell(entry, {"notice": {"code": "HISTORY_SHORTENED", "text": text}})
        texts.insert(0, f"({text})")
    current = fingerprint(instructions(session.setup))
    texts.insert(0, _shell_note(turn, disoriented=told != current or not session.checkpoint))
    texts.insert(0, changed_instructions(session.setup, told))
    if config.history == "user_text":
        texts, parts = [*parts, *texts], []
    state.told = current
    turn.save(entry)
    return requests.ask("\n\n".join(filter(None, texts)), images, parts, offered)


def hold_steers(turn: Turn, entry: Entry) -> None:
    """The transcript that is about to be sent has them."""
    for steer in turn.state.steers:
        steer.held = True
    turn.save(entry)


async def standing_passages(turn: Turn) -> list[transcript.Passage]:
    """What a new conversation is given of the transcript."""
    return trimming.trimmed(await untrimmed_passages(turn), trimming.Trim(turn.state.trim), turn.state.origin_seq)


async def untrimmed_passages(turn: Turn) -> list[transcript.Passage]:
    passages = await turn.session.passages()
    standing = (passage for passage in passages if not passage.poisonous or passage.seq == turn.state.origin_seq)
    return list(map(transcript.with_ending, standing))


def _shell_note(turn: Turn, *, disoriented: bool) -> str:
    """After a rebuild, a fork or a change of client, the model's last result may not say where the shell is."""
    shell, setup = turn.session.shell, turn.session.setup
    lost = ", ".join(shell.lost_before(setup, turn.state.origin_seq))
    if not (lost or (disoriented and shell.cwd)):
        return ""
    note = f"The next command starts in {shell.folder(setup)}."
    if lost:
        note = f"The shell was restarted, so earlier changes to these variables are gone: {lost}. {note}"
    return f"<instructions>\n{history.escape(note)}\n</instructions>"


def _words(leftover: Leftover) -> str:
    text = leftover.message.get("text", "")
    return f"{UNANSWERED}\n<user>\n{history.escape(text)}\n</user>" if leftover.background else text


def _from_summary(passages: list[transcript.Passage], window: int) -> list[transcript.Passage]:
    """What is too long for the window begins at Cursor's last summary, if it has made one."""
    summarised = [index for index, passage in enumerate(passages) if passage.summary]
    if not summarised or history.fits(transcript.messages_of(passages), window):
        return passages
    first = summarised[-1]
    summary: Message = {"role": "user", "text": f"A summary of the conversation up to here:\n{passages[first].summary}"}
    return [transcript.Passage(summary), *passages[first:]]


async def _record(turn: Turn) -> tuple[list[Message], bool]:
    """The transcript without the current request, and whether work on that request had begun."""
    passages = _from_summary(await standing_passages(turn), turn.state.selection.window)
    current = next((passage for passage in passages if passage.seq == turn.state.origin_seq), None)
    if current is None:
        return transcript.messages_of(passages), False
    begun = bool(current.replies) or current is not passages[-1]
    current.asked = {"role": "user", "text": FROM_THE_TOP} if begun else {}
    return transcript.messages_of(passages), begun


def _newest_images(messages: Sequence[Message]) -> list[Image]:
    images: list[Image] = []
    room = MAX_IMAGE_BYTES
    for age, message in enumerate(reversed(messages)):
        for image in reversed(message.get("images", [])):
            room -= image_bytes(image)
            if age and (room < 0 or len(images) >= MAX_IMAGES):
                return images
            images.insert(0, image)
    return images


def _with_live_parts(frozen: ProjectContext, live: ProjectContext) -> ProjectContext:
    if all(frozen.get(part) == live.get(part) for part in ("skills", "subagents")):
        return frozen
    return {**frozen, "skills": live.get("skills", []), "subagents": live.get("subagents", [])}

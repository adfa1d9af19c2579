"""Which of a conversation's blobs its checkpoint still needs."""

from cursord.journal.blobs import ConversationBlobs

WORD = 8


def unreachable_blobs(raw: bytes, blobs: ConversationBlobs) -> list[bytes]:
    """The blobs whose id occurs neither in the checkpoint nor in a blob that it reaches.

    Checkpoints have fields that the schema lacks, so this searches bytes, not structure. Wherever an id sits, it
    covers an aligned word that starts at one of its first eight offsets, so only aligned words are looked up.
    """
    stored = blobs.ids()
    unseen = {blob_id for blob_id in stored if len(blob_id) >= 2 * WORD}
    by_word: dict[int, list[bytes]] = {}
    for blob_id in unseen:
        for offset in range(WORD):
            by_word.setdefault(_words(blob_id[offset:])[0], []).append(blob_id)
    queue = [blob_id for blob_id in stored if blob_id not in unseen]
    data = raw
    while True:
        found = {blob_id for word in by_word.keys() & _words(data) for blob_id in by_word[word]} & unseen
        unseen -= found
        queue += found
        if not queue or not unseen:
            return list(unseen)
        data = blobs.get(queue.pop()) or b""


def _words(data: bytes) -> memoryview:
    return memoryview(data)[: len(data) // WORD * WORD].cast("Q")

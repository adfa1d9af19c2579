"""Keeping what a turn did to files, and taking it back.

Theory of operation. Whatever changes files leaves a changeset: a file tool, a command, an undo or a redo. It lists its
changes, each from one version of a path to another, and holds the bytes of both. Changesets are only ever added. A file
tool and an undo sync theirs before they touch anything, so a kill cannot lose the bytes that they replace. A command's
changes are found afterwards, by comparing the git work tree with a snapshot.

To undo a turn is to merge the reverse of its changes into the files as they are now, and to redo is to do the same with
the undo's own changeset. All is worked out in advance, so an overlap with later work changes nothing.
"""

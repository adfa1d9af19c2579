"""A turn's life: started, run, parked, recovered and watched. The modules form a stack, and imports point down.

registry            which sessions are in memory, and which turns have a runner
retention, start    pruning and erasing; starting, continuing and attaching. They know only `interfaces`
running             the runner of one turn, and the dispatch of its calls
watcher, inbox      what an attached client is sent, and what waits for the user
session             what is in memory of a session. It changes only through a `transaction`, and knows no runner
the rest            pure: calls, recovery, retries, transcript, state

The only way up is the turn's `mailbox`: a commit posts mail to it, and the runner reads that.
"""

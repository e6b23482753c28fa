from zeitnot.bot.engine.workers.stack_dump import one_stack

READER = ["Thread 0x0190 (most recent call first):", '  File "worker.py", line 109 in _read_orders']
MAIN = ["Thread 0x00a4 (most recent call first):", '  File "agent.py", line 6 in choose']
HEADING = "Stack (most recent call first):"


def test_of_a_hung_worker_the_main_thread_is_shown():
    dump = ["Fatal Python error: Aborted", *READER * 50, *MAIN, "Extension modules: numpy (total: 1)"]
    assert one_stack(dump, was_asked_for=True) == [HEADING, MAIN[1]]


def test_of_a_crash_the_cause_and_the_thread_that_crashed():
    crashed = ["Current thread 0x01f0 (most recent call first):", '  File "agent.py", line 2 in work']
    dump = ["Windows fatal exception: access violation", *crashed, *READER, *MAIN]
    assert one_stack(dump, was_asked_for=False) == [dump[0], HEADING, crashed[1]]

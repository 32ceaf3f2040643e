import threading

from inspector_app.core.refusal import Refusal


def spin_until_cancelled(progress):
    while True:
        progress(0.5, "spinning")
        threading.Event().wait(0.001)


def test_a_newer_job_drops_the_older_and_calls_back_on_the_gui_thread(context, settle):
    heard = []
    context.jobs.start("sum", spin_until_cancelled, heard.append, cancelled=heard.clear)
    context.jobs.start("sum", lambda _: 1, heard.append)
    context.jobs.start("sum", lambda _: 2, lambda n: heard.append((n, threading.current_thread())))
    settle()
    assert heard == [(2, threading.main_thread())]


def test_a_job_with_the_same_key_goes_on(context, settle):
    heard = []
    for answer in (1, 2):
        context.jobs.start("sum", lambda _, answer=answer: answer, heard.append, key="same")
    settle()
    assert heard == [1]


def test_cancelling_spares_a_job_that_must_finish_and_closing_waits_for_it(context):
    heard, gate = [], threading.Event()
    jobs = context.jobs
    jobs.start("spin", spin_until_cancelled, title="Spin", cancelled=lambda: heard.append("gone"))
    jobs.start("save", lambda _: gate.wait() and "saved", heard.append, title="Save", finish=True)
    jobs.cancel()
    threading.Timer(0.05, gate.set).start()
    context.window.close()
    assert heard == ["gone", "saved"]


def test_a_refusal_becomes_a_banner_in_plain_text(context, settle):
    def refuse(_):
        raise Refusal("<b>a.png</b> is damaged.", "Copy it again.")

    context.jobs.start("read", refuse)
    settle()
    assert context.window.banner.text() == "<b>a.png</b> is damaged. Copy it again."

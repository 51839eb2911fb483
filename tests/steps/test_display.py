import sys

from runner import display


def test_time_left_counts_only_the_work_of_this_attempt(tmp_path, monkeypatch, capsys):
    log, now = tmp_path / "log", [0.0]
    log.write_text("note: from an earlier attempt\n")
    monkeypatch.setattr(display.time, "monotonic", lambda: now[0])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown, follower = display.Display("stage 1: "), display.Follower("step", [log])
    for now[0], text in ((0, "progress: 50/100 things\nprogress: 6"), (10, "0/100 things\n")):
        with log.open("a") as file:
            file.write(text)
        shown.update([follower])
    output = capsys.readouterr().out
    assert output.endswith("step: 60/100 things, 40 s left")
    assert "earlier" not in output

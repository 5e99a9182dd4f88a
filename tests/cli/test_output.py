import io

from labapp.cli.main import main


def test_a_command_runs_with_no_streams(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdout", None)
    monkeypatch.setattr("sys.stderr", None)
    assert main(["train", "penguins", "--epochs", "1", "--out", str(tmp_path / "a.lab")]) == 0
    assert main(["predict", str(tmp_path / "a.lab"), "penguins"]) == 0


def test_redirected_output_is_utf_8_whatever_the_code_page(monkeypatch, tmp_path):
    (tmp_path / "a.csv").write_text("σ,kind\n1.5,a\n2.5,b\n0.5,a\n3.5,b\n", "utf-8")
    monkeypatch.setattr("sys.stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["inspect", str(tmp_path / "a.csv")]) == 0
    stream.flush()
    assert "σ" in stream.buffer.getvalue().decode("utf-8")

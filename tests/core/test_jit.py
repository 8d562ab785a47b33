"""Kernels are never stale."""

from support import python

HEAD = "from streamauth.core.jit import kernel\n"


def test_a_cached_kernel_follows_edits_to_its_callees_and_to_their_constants(tmp_path):
    (tmp_path / "outer.py").write_text(f"{HEAD}from inner import some\n@kernel\ndef twice(): return 2 * some()\n")
    for added, constant in ((2, 1), (30, 1), (30, 500)):
        (tmp_path / "numbers_of.py").write_text(f"BASE = {constant}\n")
        body = f"import numbers_of\n@kernel\ndef some(): return numbers_of.BASE + {added}\n"
        (tmp_path / "inner.py").write_text(HEAD + body)
        done = python("-c", "import outer; print(outer.twice())", cwd=tmp_path)
        assert done.stdout == f"{2 * (added + constant)}\n"

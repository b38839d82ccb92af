import importlib
import sys

import pytest


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install a one-module distribution for real, as pip would: a module and a `.dist-info` on the path."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    modules = []

    def install(name, source, *, distribution=None):
        module = (distribution or f"dwch-{name}").replace("-", "_")
        modules.append(module)
        metadata = site / f"{module}-2.5.dist-info"
        metadata.mkdir()
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module.replace('_', '-')}\nVersion: 2.5\n")
        (metadata / "entry_points.txt").write_text(f"[dwch]\n{name} = {module}\n")
        if source is not None:
            (site / f"{module}.py").write_text(source)
        importlib.invalidate_caches()
        return metadata

    yield install
    for module in modules:
        sys.modules.pop(module, None)

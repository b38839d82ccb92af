"""A committed migration may have run somewhere, so a reply can add one but never change one.

Copy this to `dwch_conftest.py` in the folder that holds your apps, or to `.harness/conftest.py`.
"""

from dwch.hookspecs import Access, Git, Harness, PathPolicy, Refusal


def dwch_path_policies(harness: Harness) -> list[PathPolicy]:
    def judge(path: str, access: Access) -> Refusal | None:
        if access == "write" and "/migrations/" in f"/{path}" and harness.get(Git).content(path) is not None:
            return Refusal("a committed migration is frozen; add a new one")
        return None

    return [PathPolicy("frozen-migrations", judge)]

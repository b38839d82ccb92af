"""The processor time to mask one failure's output beside much ignored data, and whether its last line is found."""

import argparse
import json
import resource
import tempfile
import time
from pathlib import Path

from dwch.hookspecs import Masks
from dwch.testing import Project

KINDS = {
    "people.csv": lambda n: f"{n},Kqzv Mwxh{n:08},p{n:08}@corp.invalid",
    "people.jsonl": lambda n: json.dumps({"id": n, "name": f"Kqzv Mwxh{n:08}", "mail": f"p{n:08}@corp.invalid"}),
    "server.log": lambda n: f"2026-01-02 10:11:{n % 60:02} INFO request {n} of Kqzv Mwxh took {n % 997} ms",
}
FAILURE = """____ test_total ____
    def test_total():
>       assert total(3) == 0.30000001
E       AssertionError: assert 'the total of...is not shown' == 'the total'
tests/test_cart.py:12: AssertionError
1 failed, 3 passed in 0.12s
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mib", type=int, default=1024)
    size = parser.parse_args().mib << 20
    for name, line in KINDS.items():
        with tempfile.TemporaryDirectory() as folder:
            project, count = Project(Path(folder), {".gitignore": f"{name}\n"}), 0
            with (project.root / name).open("w") as file:
                while file.tell() < size:
                    file.writelines(f"{line(number)}\n" for number in range(count, count + 10_000))
                    count += 10_000
            started = time.process_time()
            shown = project.harness().get(Masks).output(f"{FAILURE}E   ValueError: {line(count - 1)}")
            is_right = shown == f"{FAILURE}E   ValueError: [dwch-masked:withheld-line]"
            print(f"{name}: {time.process_time() - started:.1f} s; only the data is masked: {is_right}")
    with tempfile.TemporaryDirectory() as folder:
        project = Project(Path(folder), {".gitignore": "people.json\n"})
        with (project.root / "people.json").open("w") as file:
            file.writelines(f"{KINDS['people.jsonl'](number)},\n" for number in range(size // 76))
            file.write('{"password": "kq7zv-mwxh"}\n')
        time.sleep(3)  # the cache takes no file that is still being written
        for which in ("first", "second"):
            started = time.process_time()
            shown = project.harness().get(Masks).text("kq7zv-mwxh", "")
            print(f"a typed password, {which} time: {time.process_time() - started:.1f} s; shown as {shown}")
    print(f"memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10} MB")


if __name__ == "__main__":
    main()

"""The `dwch` program, and `python -m dwch`."""

import gc


def main() -> int:
    # Start-up makes many objects and no garbage. Collecting then, and at exit, took a sixth of a short command.
    gc.set_threshold(200_000)
    from dwch.core import cli

    try:
        return cli.main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    raise SystemExit(main())

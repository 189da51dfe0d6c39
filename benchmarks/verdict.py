"""How every benchmark ends."""

import sys


def verdict(results: dict[str, bool]) -> None:
    for target, met in results.items():
        print(f"{'met   ' if met else 'MISSED'} {target}")
    sys.exit(not all(results.values()))

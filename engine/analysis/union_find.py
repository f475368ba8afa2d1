"""Things joined pair by pair into groups."""


class UnionFind:
    """Of whole numbers. A number that was never joined is a group of its own."""

    def __init__(self) -> None:
        self._leaders: dict[int, int] = {}
        self._members: dict[int, list[int]] = {}

    def leader(self, member: int) -> int:
        return self._leaders.get(member, member)

    def group(self, member: int) -> list[int]:
        return list(self._members.get(self.leader(member), [member]))

    def groups(self) -> list[list[int]]:
        """Those of two or more."""
        return list(self._members.values())

    def are_joined(self, first: int, second: int) -> bool:
        return self.leader(first) == self.leader(second)

    def join(self, first: int, second: int) -> None:
        leaders = dict.fromkeys((self.leader(first), self.leader(second)))
        if len(leaders) == 2:
            # The smaller group moves, so no member moves more than a few times.
            small, large = sorted((self._members.pop(one, [one]) for one in leaders), key=len)
            large += small
            self._leaders |= dict.fromkeys(small, large[0])
            self._members[large[0]] = large

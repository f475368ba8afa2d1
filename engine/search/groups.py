"""Things joined pair by pair into groups (union-find)."""

from collections import defaultdict


class Groups:
    """Of whole numbers. Each group is led by its smallest."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}

    def leader(self, member: int) -> int:
        parents = self._parents
        while (parent := parents.get(member, member)) != member:
            parents[member] = parents[parent]  # Halves the path for the next time.
            member = parents[member]
        return member

    def are_joined(self, first: int, second: int) -> bool:
        return self.leader(first) == self.leader(second)

    def join(self, first: int, second: int) -> None:
        leader, other = sorted((self.leader(first), self.leader(second)))
        self._parents[leader] = self._parents[other] = leader

    def members(self) -> dict[int, list[int]]:
        """By leader, in ascending order. Numbers that were never joined are left out."""
        groups = defaultdict(list)
        for member in sorted(self._parents):
            groups[self.leader(member)].append(member)
        return groups

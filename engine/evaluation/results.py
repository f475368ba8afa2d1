"""What evaluating, tuning and transferring give back. Precisions are fractions."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Scores:
    """One lane's measures, averaged over the queries."""

    p_at_1: float
    p_at_10: float
    map: float  # Trapezoid, as Holidays defines it.
    right_in_4: float  # UKBench's 4 × recall at 4, from 0 to 4. It counts the query itself.
    map_at_5: float  # Step AP of the top 5, over one query of each class.
    curve: tuple[float, ...]  # Precision at each of metrics.RECALL_LEVELS.


@dataclass(frozen=True, slots=True)
class Evaluation:
    lanes: dict[str, Scores]  # The fused lane, if asked also confirmed, and each view.
    weights: dict[str, float]  # Of the fused lane.
    queries: int
    searched: int  # The files that each query is ranked against.
    classes: int
    left_out: int  # Files that have no label or could not be read.


@dataclass(frozen=True, slots=True)
class Suggestion:
    """The outcome of weight transfer. Where no class fits, `weights` are the library's own."""

    weights: dict[str, float]
    class_name: str | None  # Such as "sunflower (caltech101)".
    votes: int  # Sampled files that fell in that class.
    sampled: int

    @property
    def message(self) -> str:
        if self.class_name is None:
            return (
                f"No known class fits the {self.sampled} sampled pictures, "
                "so the weights stay as they are."
            )
        return (
            f"{self.votes} of {self.sampled} sampled pictures are nearest to the class "
            f"{self.class_name}, so these are its weights."
        )


@dataclass(frozen=True, slots=True)
class Tuning:
    """Weights fitted on one half of a labelled folder, with scores from the other half."""

    weights: dict[str, float]
    after: Scores
    default_weights: dict[str, float]  # The library's, as they were.
    before: Scores
    views: dict[str, Scores]  # Each view alone.
    fitted_on: int
    queries: int
    left_out: int

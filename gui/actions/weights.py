"""Saving weights, and having the engine find them."""

from whyalike.engine import OnProgress, Suggestion, Tuning

from ..panels.dialogs import prompts
from ..panels.dialogs.tuning import TuningDialog
from .menus import Context


def save_as_preset(context: Context) -> None:
    session = context.session
    weights = session.mix.weights

    def save(name: str) -> None:
        session.save(
            lambda: session.library.save_preset(name, weights),
            f"Saved the preset “{name.strip()}”.",
        )

    prompts.ask_name(context.window(), "Save as a preset", save)


def remove_preset(context: Context, name: str) -> None:
    session = context.session
    session.save(lambda: session.library.delete_preset(name), f"Deleted the preset “{name}”.")


def suggest(context: Context) -> None:
    session = context.session
    folder = session.search.filter.folder

    def classify(progress: OnProgress) -> Suggestion:
        from whyalike.engine import suggest_weights

        return suggest_weights(session.library, folder, progress=progress)

    def adopt(suggestion: Suggestion) -> None:
        if suggestion.class_name is not None:
            session.mix.choose(suggestion.weights)
        session.notices.tell(suggestion.message)

    session.tasks.run("Suggesting weights", classify, adopt)


def tune_from_folders(context: Context) -> None:
    session, page = context.session, context.page

    def start(folder: str) -> None:
        def evolve(progress: OnProgress) -> Tuning:
            from whyalike.engine import tune

            return tune(session.library, folder, progress=progress)

        def show(tuning: Tuning) -> None:
            labels = session.contents.labels
            prompts.show(TuningDialog(page, tuning, labels, session.mix, session.make_mix_default))

        session.tasks.run("Tuning weights", evolve, show, writes=True)

    prompts.choose_folder(
        context.window(), "Choose a folder with one sub-folder for each subject", start
    )

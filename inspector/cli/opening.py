"""The commands that open the window."""

from argparse import Namespace
from pathlib import Path

from inspector.cli.console import progress_shown, result_line, say
from inspector.project import Project


def window(options: Namespace) -> bool:
    from inspector.gui import launch

    project = Project(options.project) if options.project else None
    return launch.run(project)


def demo(options: Namespace) -> bool:
    from inspector import demo
    from inspector.gui import launch

    folder = Path(options.project) if options.project else demo.usual_folder()
    if has_display := launch.has_display():
        launch.start_qt()  # before the training, in case a library is missing
    with progress_shown() as show:
        project = demo.build(folder, options.backbone, show)
    if has_display:
        return launch.run(project, [demo.samples(project)])
    results = list(project.inspect(demo.samples(project)))
    for result in results:
        print(result_line(result))
    project.save_heatmaps(results, heatmaps := project.folder / demo.HEATMAPS)
    say(f"There is no display, so the heatmaps are in {heatmaps}")
    return all(result.verdict != "error" for result in results)

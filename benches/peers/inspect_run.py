"""Has Inspect put image questions to an OpenAI-compatible server, with its default logging.

Usage: inspect_run.py QUESTIONS.json URL AT_ONCE LOG_FOLDER. Prints the seconds that the evaluation took.
"""

import json
import sys
import time
from pathlib import Path

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText, get_model
from inspect_ai.scorer import exact


def main(questions_path: str, url: str, at_once: str, log_folder: str) -> None:
    samples = [
        Sample(
            input=[ChatMessageUser(content=[ContentImage(image=row["image"]), ContentText(text=row["question"])])],
            target=row["answer"],
        )
        for row in json.loads(Path(questions_path).read_text())
    ]
    model = get_model("openai-api/local/scripted", base_url=url, api_key="none")
    started = time.perf_counter()
    [log] = eval(Task(samples, scorer=exact()), model, max_connections=int(at_once), log_dir=log_folder, display="none")
    seconds = time.perf_counter() - started
    if not log.results or log.results.completed_samples != len(samples):
        sys.exit(f"Inspect did not finish: {log.error}")
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])

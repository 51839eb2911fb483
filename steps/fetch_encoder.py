"""Stage 4: the layers of the pretrained encoder that the stream `encoder` uses."""

from pathlib import Path

from job import Context, run_job
from pyfeat.encoders.pooling import keep_encoder

STEP = {
    "version": 1,
    "each": ["stream"],
    "for": "encoder",
    "reads": ["encoder"],
    "writes": ["exp/pretrained"],
    "here": True,
}


def main(context: Context) -> None:
    settings = context.work.settings.encoder
    keep_encoder(settings, context.work.encoder_folder)
    context.depends_on(sorted(Path(settings.model).absolute().glob("*")))


if __name__ == "__main__":
    run_job(main)

"""CTranslate2 behind the protocol of `tagweave generate`, following the model card.

Usage: peer.py CHECKPOINT CONVERTED THREADS
"""

import json
import re
import sys
from pathlib import Path

import ctranslate2  # type: ignore[import-untyped]
from tokenizers import Tokenizer

PROMPT = "Generate relevant hashtags for the following social media post:\n\n"
HASHTAG = re.compile(r"#([\w\u0080-\uFFFF]+)")


def main(checkpoint: Path, converted: str, threads: int) -> None:
    settings = json.loads((checkpoint / "generation_config.json").read_text())
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    translator = ctranslate2.Translator(
        converted, compute_type="int8", intra_threads=threads
    )
    for line in sys.stdin:
        post = " ".join(HASHTAG.sub(" ", json.loads(line)["text"]).split())
        *tokens, end = tokenizer.encode((PROMPT + post).rstrip()).ids
        [result] = translator.translate_batch(
            [[str(token) for token in [*tokens[:191], end]]],
            beam_size=4,
            no_repeat_ngram_size=3,
            min_decoding_length=settings.get("min_new_tokens", 0),
            max_decoding_length=settings.get("max_new_tokens", 64),
            return_end_token=True,
        )
        output = [0, *map(int, result.hypotheses[0])]
        tags = HASHTAG.findall(tokenizer.decode(output))
        print(json.dumps({"tags": tags, "output_ids": output}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))

"""Times the peers. Runs in a throwaway environment, the only place that has `transformers`."""

import json
import statistics
import sys
import time
from pathlib import Path

import ctranslate2
import torch
import transformers

INPUT, OUTPUT, BEAMS = 172, 16, 4


def median_ms(call, items):
    times = []
    for item in [items[0], *items]:
        start = time.perf_counter()
        call(item)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times[1:])


def main(folder, threads, texts):
    small, base = "google/flan-t5-small", "google/flan-t5-base"
    if not (folder / "converted").exists():
        converter = ctranslate2.converters.TransformersConverter(small)
        converter.convert(str(folder / "converted"), quantization="int8")
    tokenizer = transformers.AutoTokenizer.from_pretrained(small)
    ids = [tokenizer(text, truncation=True, max_length=INPUT).input_ids for text in texts]
    tokens = [tokenizer.convert_ids_to_tokens(row) for row in ids]
    search = {"beam_size": BEAMS, "min_decoding_length": OUTPUT, "max_decoding_length": OUTPUT}
    rates, singles = [], []
    for inter, intra in ((1, threads), (threads, 1)):  # the peer gets its best layout
        fast = ctranslate2.Translator(
            str(folder / "converted"), inter_threads=inter, intra_threads=intra
        )
        singles.append(
            median_ms(lambda row, t=fast: t.translate_batch([row], **search), tokens[:30])
        )
        start = time.perf_counter()
        fast.translate_batch(tokens, max_batch_size=16, **search)
        rates.append(len(tokens) / (time.perf_counter() - start))
    torch.set_num_threads(threads)
    large = transformers.T5ForConditionalGeneration.from_pretrained(base)
    limits = {"num_beams": BEAMS, "min_new_tokens": OUTPUT, "max_new_tokens": OUTPUT}
    slow = median_ms(lambda row: large.generate(torch.tensor([row]), **limits), ids[:5])
    return {"ctranslate2_ms": min(singles), "ctranslate2_rate": max(rates), "t5_base_ms": slow}


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1]), int(sys.argv[2]), json.load(sys.stdin))))

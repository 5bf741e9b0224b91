import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import BertConfig, BertLMHeadModel, GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

END = "<|endoftext|>"


@pytest.fixture(scope="session", params=["gpt2", "bert"])
def tiny_base(request, tmp_path_factory):
    """A seeded two-layer model of each architecture, with one token per byte."""
    folder = tmp_path_factory.mktemp(request.param)
    symbols = [END, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({symbol: index for index, symbol in enumerate(symbols)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=END).save_pretrained(folder)
    torch.manual_seed(0)
    shared = {"vocab_size": len(symbols), "initializer_range": 0.2}
    if request.param == "gpt2":
        model = GPT2LMHeadModel(GPT2Config(n_embd=32, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0, **shared))
    else:
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
        model = BertLMHeadModel(BertConfig(is_decoder=True, pad_token_id=None, **sizes, **shared))
    model.save_pretrained(folder)
    return str(folder)

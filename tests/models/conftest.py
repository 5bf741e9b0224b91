import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import AutoModelForCausalLM, BertConfig, GPT2Config, LlamaConfig, PreTrainedTokenizerFast

from tripletalk.models.generator import Generator
from tripletalk.models.hardware import Hardware

END = "<|endoftext|>"


@pytest.fixture(scope="session")
def tiny_bases(tmp_path_factory):
    """A seeded two-layer model of each architecture, with one token per byte. Llama is run by transformers."""
    symbols = [END, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({symbol: index for index, symbol in enumerate(symbols)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    shared = {"vocab_size": len(symbols), "initializer_range": 0.2, "bos_token_id": 0, "eos_token_id": 0}
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    configs = {
        "gpt2": GPT2Config(n_embd=32, n_layer=2, n_head=2, **shared),
        "bert": BertConfig(is_decoder=True, pad_token_id=None, **sizes, **shared),
        "llama": LlamaConfig(**sizes, **shared),
    }
    folders = {name: tmp_path_factory.mktemp(name) for name in configs}
    for name, config in configs.items():
        torch.manual_seed(0)
        model = AutoModelForCausalLM.from_config(config)
        for parameter in (parameter for parameter in model.parameters() if parameter.ndim == 1):
            parameter.data += torch.randn_like(parameter) / 10  # biases and norms start too plain to show a mix-up
        model.save_pretrained(folders[name])
        PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=END).save_pretrained(folders[name])
    return {name: str(folder) for name, folder in folders.items()}


@pytest.fixture(scope="session", params=["gpt2", "bert", "llama"])
def any_generator(request, tiny_bases):
    return Generator(tiny_bases[request.param], Hardware(torch.device("cpu"), torch.float32))


@pytest.fixture(scope="session")
def generator(tiny_bases):
    return Generator(tiny_bases["gpt2"], Hardware(torch.device("cpu"), torch.float32))

FROM python:3.11.11-slim-bookworm

# Empty takes PyPI's torch, which is the CUDA build.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV VIRTUAL_ENV=/opt/tripletalk
ENV PATH=$VIRTUAL_ENV/bin:$PATH PIP_NO_CACHE_DIR=1 TRIPLETALK_DATA=/data HF_HOME=/models

WORKDIR /source
COPY constraints.txt ./
RUN python3 -m venv "$VIRTUAL_ENV" \
    && "$VIRTUAL_ENV/bin/pip" install --constraint constraints.txt ${TORCH_INDEX:+--index-url "$TORCH_INDEX"} torch
COPY pyproject.toml README.md LICENSE ./
COPY src src
RUN "$VIRTUAL_ENV/bin/pip" install --constraint constraints.txt ".[cluster]"

RUN useradd --uid 10001 --create-home tripletalk && install -d -o tripletalk -m 700 /data /models
USER 10001
WORKDIR /data
EXPOSE 8000
CMD ["tripletalk", "serve", "--host", "0.0.0.0"]

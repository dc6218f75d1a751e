FROM python:3.12-slim AS dependencies
RUN pip install --no-cache-dir uv==0.13.8
# Unset, PyTorch comes with CUDA and runs with or without a GPU. "cpu" leaves CUDA out.
ARG UV_TORCH_BACKEND
WORKDIR /build
COPY requirements.txt requirements-page.txt ./
# Pinned, because each PyTorch brings its own CUDA, and so decides which drivers the image runs on.
RUN uv venv /opt/venv \
    && uv pip install --python /opt/venv --no-cache --compile-bytecode \
        -r requirements.txt -r requirements-page.txt torch==2.14.1 torchvision==0.29.1

FROM python:3.12-slim
RUN useradd --create-home --uid 1000 framesift && install -d -o 1000 /models
COPY --from=dependencies /opt/venv /opt/venv
COPY --chown=1000 assets /app/assets
COPY --chown=1000 LICENSE /app/
COPY --chown=1000 framesift /app/framesift

ENV PATH=/opt/venv/bin:$PATH PYTHONPATH=/app PYTHONUNBUFFERED=1 HF_HOME=/models
# On a GPU, PyTorch would build some kernels at their first use, and there is no compiler here.
ENV TORCH_DISABLE_NATIVE_JIT=1
USER 1000
WORKDIR /home/framesift
VOLUME /models
EXPOSE 7860

# With a password set, this address gives the sign-in form, which is just as healthy.
HEALTHCHECK --start-period=60s --timeout=10s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:7860/')"]
ENTRYPOINT ["python", "-m", "framesift"]
CMD ["app", "--host", "0.0.0.0", "--port", "7860", "--no-browser"]

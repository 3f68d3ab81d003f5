FROM python:3.11-slim-bookworm

# Chromium and these fonts render PDF exports, CJK and emoji included.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir --index-url https://download.pytorch.org/whl/cpu "$(grep '^torch==' requirements.txt)"
COPY . .
RUN pip install --no-cache-dir -r requirements.txt \
    && useradd --create-home --uid 1000 heedful \
    && install -d -o heedful /cache

USER 1000
ENV HEEDFUL_CACHE=/cache/heedful HF_HOME=/cache/huggingface
VOLUME /cache
EXPOSE 8501
HEALTHCHECK --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8501/_stcore/health', timeout=5)"]
ENTRYPOINT ["heedful", "app", "--host", "0.0.0.0", "--no-browser"]

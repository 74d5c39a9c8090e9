# CUDA and cuDNN come from the `cuda` extra; the NVIDIA container toolkit supplies the driver.
FROM python:3.12-slim
RUN --mount=target=/source pip install --no-cache-dir "/source[cuda]" \
    && useradd --uid 10001 --user-group retitle \
    && install --directory --owner retitle --group retitle /data /models
# The user has no home folder, so the download of the writer keeps its files in the volume.
ENV BOT_HOME=/data BOT_MODELS=/models HF_HOME=/models/.hub
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 10001
VOLUME /data /models
EXPOSE 8000
HEALTHCHECK --interval=5m --timeout=40s --start-period=5m CMD ["bot", "status"]
ENTRYPOINT ["bot"]
CMD ["run", "--serve", "--host", "0.0.0.0"]

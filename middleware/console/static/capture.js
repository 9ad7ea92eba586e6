// Runs on the audio thread: passes the microphone's samples to the page in blocks.

const BLOCK_SECONDS = 0.032;

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    block = new Float32Array(Math.round(sampleRate * BLOCK_SECONDS));
    filled = 0;

    process([[samples = []]]) {
      for (const sample of samples) {
        this.block[this.filled++] = sample;
        if (this.filled === this.block.length) {
          this.port.postMessage(this.block);
          this.filled = 0;
        }
      }
      return true;
    }
  },
);

//! Batch files for OpenAI, Anthropic and vLLM.

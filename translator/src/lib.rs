//! A shader translator.

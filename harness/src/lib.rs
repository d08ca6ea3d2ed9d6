//! A conformance harness for shader translations.

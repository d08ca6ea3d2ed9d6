//! VkScript, in Amber's dialect and in VkRunner's.
#![no_main]

shaderproof_fuzz::target!(Text, |input, _| {
    for name in ["case.vkscript", "case.vk_shader_test"] {
        shaderproof_fuzz::cases::parse(name, input);
    }
});

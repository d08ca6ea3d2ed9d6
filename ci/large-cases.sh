# Sourced by the benchmarks: cases of any size.

# many_cases FOLDER: 100,000 cases that our translator builds and spirv-val checks, of which every hundredth fails.
many_cases() {
    local file
    mkdir "$1" && touch "$1/suite.toml"
    for file in $(seq 100); do
        seq 1000 | awk '{
            print "case a_name_that_is_as_long_as_those_of_real_suites_" $1
            print "expect " ($1 % 100 ? "build_successful" : "compile_fail")
            print "vertex \"\"\n${VERTEX_DECLARATIONS}\nvoid main() { gl_Position = vec4(" $1 "); }\n\"\""
            print "fragment \"\"\nvoid main() { gl_FragColor = vec4(1); }\n\"\"\nend"
        }' >"$1/$file.test"
    done
}

# buffer_case WORDS: adds 1 to each word of a buffer. WORDS is a power of two, from 256.
buffer_case() {
    local columns=$(($1 < 65536 ? $1 / 256 : 256))
    cat <<EOF
#!amber
SHADER compute main GLSL
#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uvec4 data[]; };
void main() { data[gl_GlobalInvocationID.x + gl_WorkGroupID.y * 16384u] += 1u; }
END
BUFFER data DATA_TYPE uint32 SIZE $1 SERIES_FROM 0 INC_BY 1
BUFFER expected DATA_TYPE uint32 SIZE $1 SERIES_FROM 1 INC_BY 1
PIPELINE compute pipeline
  ATTACH main
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN pipeline $columns $(($1 / 256 / columns)) 1
EXPECT data EQ_BUFFER expected
EXPECT data IDX 0 EQ 1
EOF
}

# picture_case SIDE: draws a pattern into `framebuffer`.
picture_case() {
    cat <<EOF
#!amber
SHADER vertex corners PASSTHROUGH
SHADER fragment pattern GLSL
#version 450
layout(location = 0) out vec4 color;
void main() { color = vec4(vec3((uvec3(gl_FragCoord.xy, gl_FragCoord.x + gl_FragCoord.y) >> 3) & 255u) / 255.0, 1.0); }
END
BUFFER framebuffer FORMAT R8G8B8A8_UNORM
PIPELINE graphics pipeline
  ATTACH corners
  ATTACH pattern
  FRAMEBUFFER_SIZE $1 $1
  BIND BUFFER framebuffer AS color LOCATION 0
END
RUN pipeline DRAW_RECT POS 0 0 SIZE $1 $1
EOF
}

# long_shader FUNCTIONS: a compute shader that calls each of its functions once.
long_shader() {
    printf '#version 450\nlayout(binding = 0) buffer Data { uint value; };\n'
    seq "$1" | awk '{ print "uint f" $1 "(uint x) { return (x ^ x >> 7) * " 2 * $1 + 1 "u + 1u; }" }'
    echo 'void main() { uint x = value;'
    seq "$1" | awk '{ print "x = f" $1 "(x);" }'
    echo 'value = x; }'
}

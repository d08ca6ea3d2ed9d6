struct Output {
    float2 uv : TEXCOORD0;
    float4 position : POSITION;
    float point_size : PSIZE;
};

struct Input {
    float4 position : TEXCOORD0;
};

uniform row_major float4x4 view_matrix : register(c0);
uniform float view_scales[2] : register(c4);
uniform int view_chosen : register(c6);
uniform float4 gl_HalfPixel : register(c7);

static float4 position;
static float2 uv;
static float4 gl_Position;
static float gl_PointSize;

Output main(Input stage_input) {
    Output stage_output;
    position = stage_input.position;
    if (view_chosen == 0) {
        uv = position.xy;
    } else {
        uv = position.yx * view_scales[view_chosen];
    }
    gl_Position = mul(position, view_matrix);
    gl_PointSize = 2.0f;
    gl_Position = float4(gl_Position.x - gl_HalfPixel.x * gl_Position.w, gl_Position.y + gl_HalfPixel.y * gl_Position.w, gl_Position.zw);
    stage_output.uv = uv;
    stage_output.position = gl_Position;
    stage_output.point_size = gl_PointSize;
    return stage_output;
}

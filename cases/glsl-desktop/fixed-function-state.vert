// The built-in attributes, uniforms and varyings of the compatibility profile.
//
// [config]
// expect_result: pass
// glsl_version: 1.10
// check_link: true
// [end config]

void main() {
    vec3 normal = normalize(gl_NormalMatrix * gl_Normal);
    gl_FrontColor = gl_Color * max(dot(normal, gl_LightSource[1].position.xyz), 0.0);
    gl_TexCoord[1] = gl_TextureMatrix[1] * gl_MultiTexCoord1;
    gl_Position = ftransform();
}

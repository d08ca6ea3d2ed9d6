#version 450
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 1) in;
layout(binding = 0, rgba32ui) uniform uimage2D wide;
layout(binding = 1) uniform texture2D alone;
shared uint counter;
shared float level;
void main() {
  uint own = atomicLoad(counter, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire);
  atomicAdd(own, 1u);                    // error: in shared memory or in a buffer
  atomicAdd(level, 1.0);                 // error: takes (float, float)
  imageAtomicAdd(wide, ivec2(0), 1u);    // error: whose format is
  atomicLoad(counter, gl_ScopeDevice, gl_StorageSemanticsShared, gl_SemanticsRelease); // error: a load cannot release
  memoryBarrier(9, gl_StorageSemanticsBuffer, gl_SemanticsRelease); // error: `gl_Scope` constants
  subgroupClusteredAdd(own, 3u);         // error: a power of two
  subgroupAdd(own);                      // error: GL_KHR_shader_subgroup_arithmetic
  texelFetch(alone, ivec2(0), 0);        // error: takes (texture2D, ivec2, int)
}

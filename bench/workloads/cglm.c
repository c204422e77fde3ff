// cglm's 4 by 4 matrices and quaternions, over the objects of a scene. Its SIMD build uses FMA.
// packages: libcglm-dev
// plain: -U__SSE__ -U__SSE2__ -U__SSE3__ -U__SSE4_1__ -U__SSE4_2__ -U__AVX__
#include <cglm/cglm.h>

#include "bench/host/workload.h"

enum { kObjects = 500 };

typedef struct {
  mat4 view;
  mat4 *poses, *matrices;
  versor *spins, *turned;
  vec4 *points, *moved;
  int count;
} Scene;

static Scene* scene;

SETUP() {
  scene = BUFFER(Scene, 1);
  *scene = (Scene){.poses = BUFFER(mat4, kObjects), .count = kObjects};
  scene->matrices = BUFFER(mat4, kObjects);
  scene->spins = BUFFER(versor, kObjects);
  scene->turned = BUFFER(versor, kObjects);
  scene->points = BUFFER(vec4, kObjects);
  scene->moved = BUFFER(vec4, kObjects);
  glm_perspective(1, 1.5f, 0.1f, 100, scene->view);
  for (int i = 0; i < kObjects; i++) {
    for (int axis = 0; axis < 4; axis++) scene->points[i][axis] = random_between(-9, 9);
    glm_quatv(scene->spins[i], random_between(0, 6), scene->points[i]);
    glm_quat_mat4(scene->spins[i], scene->poses[i]);
    glm_translate(scene->poses[i], scene->points[i]);
  }
}

STEP(multiply_matrices) {
  for (int i = 0; i < scene->count; i++) {
    glm_mat4_mul(scene->view, scene->poses[i], scene->matrices[i]);
  }
  output(scene->matrices, kObjects * sizeof(mat4));
}

STEP(invert_matrices) {
  for (int i = 0; i < scene->count; i++) glm_mat4_inv(scene->poses[i], scene->matrices[i]);
  output(scene->matrices, kObjects * sizeof(mat4));
}

STEP(transform_points) {
  for (int i = 0; i < scene->count; i++) {
    glm_mat4_mulv(scene->view, scene->points[i], scene->moved[i]);
  }
  output(scene->moved, kObjects * sizeof(vec4));
}

STEP(compose_rotations) {
  for (int i = 1; i < scene->count; i++) {
    glm_quat_mul(scene->spins[i - 1], scene->spins[i], scene->turned[i]);
    glm_quat_normalize(scene->turned[i]);
  }
  output(scene->turned, kObjects * sizeof(versor));
}

// All shortest paths. The inner loop may overwrite dist[i][k], which it reads, but only at j == k;
// and row i is row k once per pass.
#include "kernel.h"

KERNEL void shortest_paths(int n, int dist[n][n]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        if (dist[i][k] + dist[k][j] < dist[i][j]) dist[i][j] = dist[i][k] + dist[k][j];
}

enum { kNoEdge = 1 << 28 };

static int *edges, *dist;
static int nodes;

PREPARE(n) {
  nodes = n <= 70 ? n : 61 + n / 100;
  edges = NEW(int, nodes* nodes);
  dist = NEW(int, nodes* nodes);
  for (int i = 0; i < nodes * nodes; i++) edges[i] = random_in(0, 3) ? kNoEdge : random_in(1, 99);
  for (int i = 0; i < nodes; i++) edges[i * nodes + i] = 0;
  // A negative loop on one of the last nodes makes the store at j == k matter.
  if (nodes > 3 && nodes % 2 == 0) edges[(nodes - 3) * (nodes + 1)] = -1;
}

RUN(n) {
  if (nodes == 0) return 0;
  memcpy(dist, edges, sizeof(int) * nodes * nodes);
  shortest_paths(nodes, (void*)dist);
  return 0;
}

#include "calib/link_order.h"

/* A link's end has the number 2 * link + side. Each picture's ends form a list, which -1 closes. */
typedef struct Graph {
    const Link *links;
    int count, first_ends[MAX_PICTURES], *next_ends;
} Graph;

/* Searches breadth first from `start`, and then from any picture that it did not reach. Returns the
 * last that it did reach. */
static int search(const Graph *graph, int start, int *order) {
    bool is_listed[MAX_PICTURES] = {0};
    int listed = 0, farthest = -1;
    for (int done = 0; done < graph->count; done++) {
        if (done == listed) {
            farthest = farthest < 0 && done ? order[done - 1] : farthest;
            while (is_listed[start])
                start = (start + 1) % graph->count;
            is_listed[order[listed++] = start] = true;
        }
        for (int end = graph->first_ends[order[done]]; end >= 0; end = graph->next_ends[end]) {
            const int other = graph->links[end / 2].pictures[!(end % 2)];
            if (!is_listed[other])
                is_listed[order[listed++] = other] = true;
        }
    }
    return farthest < 0 ? order[graph->count - 1] : farthest;
}

bool link_order_find(const Calibration *calib, const Solution *solution, int *order) {
    Graph graph = {solution->links, calib->count,
                   .next_ends = calloc(2 * solution->link_count + 1, sizeof *graph.next_ends)};
    if (!graph.next_ends)
        return false;
    for (int i = 0; i < calib->count; i++)
        graph.first_ends[i] = -1;
    int start = 0;
    for (int end = 0; end < 2 * solution->link_count; end++)
        if (solution->links[end / 2].used) {
            start = solution->links[end / 2].pictures[end % 2];
            graph.next_ends[end] = graph.first_ends[start];
            graph.first_ends[start] = end;
        }
    /* The front of a search is shortest if it starts at the panorama's edge. */
    search(&graph, search(&graph, start, order), order);
    for (int low = 0, high = calib->count - 1; low < high; low++, high--) {
        const int picture = order[low];
        order[low] = order[high];
        order[high] = picture;
    }
    free(graph.next_ends);
    return true;
}

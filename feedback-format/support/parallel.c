#include "support/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
  fb_task *task;
  void *context;
  size_t count;
  atomic_size_t next_task;
  atomic_uint next_thread;
} task_queue;

static void drain(task_queue *queue, unsigned thread) {
  for (size_t number; (number = atomic_fetch_add(&queue->next_task, 1)) < queue->count;)
    queue->task(queue->context, number, thread);
}

static void *help(void *argument) {
  task_queue *queue = argument;
  drain(queue, atomic_fetch_add(&queue->next_thread, 1));
  return NULL;
}

void fb_run_tasks(fb_task *task, void *context, size_t count, unsigned threads) {
  task_queue queue = {task, context, count, 0, 1};
  pthread_t helpers[FB_MOST_THREADS];
  unsigned started = 1;
  while (started < fb_threads(threads) && started < count &&
         pthread_create(&helpers[started], NULL, help, &queue) == 0)
    started++;
  drain(&queue, 0);
  while (--started)
    pthread_join(helpers[started], NULL);
}

/* process_host STEP...: takes the steps in order, with the plug-in that `open PATH` last named. It
 * links no driver, so closing the plug-in lets go of that too. */
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

enum { patience_seconds = 60, fork_count = 10 };

extern char** environ;
static char** next_word;
static void* plugin;
static atomic_int is_over;
static sem_t has_entered;
static sem_t may_leave;

static void* find(const char* name) {
  void* function = dlsym(plugin, name);
  CHECK(!function);
  return function;
}

static void open_plugin(void) {
  plugin = dlopen(*next_word++, RTLD_NOW);
  CHECK(plugin ? 0 : fputs(dlerror(), stderr));
}

static void close_plugin(void) { CHECK(dlclose(plugin)); }
static void correct_work(void) { ((void (*)(int))find("work"))(0); }
static void mistaken_work(void) { ((void (*)(int))find("work"))(1); }
static void build(void) { ((void (*)(void))find("build_program"))(); }

static void await_success(pid_t child) {
  int status = 0;
  CHECK(waitpid(child, &status, 0) != child || status);
}

static void in_a_fork(void (*step)(void)) {
  const pid_t child = fork();
  if (child != 0) return await_success(child);
  alarm(patience_seconds);
  step();
  exit(0);
}

static void* repeat(void* step) {
  while (!is_over) ((void (*)(void))step)();
  return NULL;
}

static void fork_among_threads(void (*step)(void)) {
  pthread_t threads[2];
  for (int i = 0; i < 2; ++i) CHECK(pthread_create(&threads[i], NULL, repeat, (void*)step));
  for (int i = 0; i < fork_count; ++i) {
    usleep(1000);
    in_a_fork(step);
  }
  is_over = 1;
  for (int i = 0; i < 2; ++i) CHECK(pthread_join(threads[i], NULL));
}

static void fork_amid_work(void) { fork_among_threads(correct_work); }
static void fork_amid_builds(void) {
  /* A loader does not survive a fork while it starts. */
  correct_work();
  fork_among_threads(build);
}

static void block(void* data) {
  (void)data;
  sem_post(&has_entered);
  sem_wait(&may_leave);
}

static void* block_driver_thread(void* data) {
  ((void (*)(void (*)(void*)))find("call_on_driver_thread"))(block);
  return data;
}

static void fork_amid_callback(void) {
  pthread_t thread;
  CHECK(sem_init(&has_entered, 0, 0) || sem_init(&may_leave, 0, 0));
  CHECK(pthread_create(&thread, NULL, block_driver_thread, NULL) || sem_wait(&has_entered));
  in_a_fork(correct_work);
  CHECK(sem_post(&may_leave) || pthread_join(thread, NULL));
}

static void shell(void) {
  char* words[] = {"sh", "-c", *next_word++, NULL};
  pid_t child = 0;
  CHECK(posix_spawnp(&child, "sh", NULL, NULL, words, environ));
  await_success(child);
}

static void execute_rest(void) { CHECK(execv("/proc/self/exe", next_word - 1)); }
static void exit_with_3(void) { exit(3); }

static void announce(void) { CHECK(dprintf(STDOUT_FILENO, "ready\n") < 0); }

static void wait_for_signal(void) {
  announce();
  alarm(patience_seconds);
  pause();
}

/* Exits with the number of SIGINTs that came before a SIGUSR1. */
static void count_interrupts(void) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGINT);
  sigaddset(&awaited, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &awaited, NULL);
  alarm(patience_seconds);
  int count = 0;
  for (announce(); sigwaitinfo(&awaited, NULL) == SIGINT; announce()) ++count;
  exit(count);
}

static const struct {
  const char* name;
  void (*take)(void);
} steps[] = {{"open", open_plugin},
             {"close", close_plugin},
             {"work", correct_work},
             {"mistakes", mistaken_work},
             {"fork-amid-work", fork_amid_work},
             {"fork-amid-builds", fork_amid_builds},
             {"fork-amid-callback", fork_amid_callback},
             {"shell", shell},
             {"exec", execute_rest},
             {"fail", exit_with_3},
             {"wait", wait_for_signal},
             {"count-interrupts", count_interrupts}};

int main(int argc, char** argv) {
  for (next_word = argv + 1; next_word < argv + argc;) {
    const char* word = *next_word++;
    size_t index = 0;
    while (strcmp(steps[index].name, word) != 0) CHECK(++index == sizeof steps / sizeof *steps);
    steps[index].take();
  }
  return 0;
}

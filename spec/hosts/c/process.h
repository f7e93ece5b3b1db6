/* What lifecycle.c asks of the system. */

#ifdef _WIN32

#include <windows.h>

#include <tlhelp32.h>

typedef HANDLE Thread;
#define THREAD_RESULT DWORD WINAPI
#define start_thread(thread, work, data) (*(thread) = CreateThread(NULL, 0, work, data, 0, NULL))
#define join_thread(thread) (WaitForSingleObject(thread, INFINITE), CloseHandle(thread))
#define pause_briefly() Sleep(1)

static int count_threads(void) {
  HANDLE all = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  THREADENTRY32 entry = {.dwSize = sizeof entry};
  int count = 0;
  for (BOOL found = Thread32First(all, &entry); found; found = Thread32Next(all, &entry)) {
    count += entry.th32OwnerProcessID == GetCurrentProcessId();
  }
  CloseHandle(all);
  return count;
}

/* Handles are multiples of four, and the lowest free one is used first. */
static int count_open_files(void) {
  int count = 0;
  for (UINT_PTR handle = 4; handle < 16384; handle += 4) {
    count += GetFileType((HANDLE)handle) == FILE_TYPE_DISK;
  }
  return count;
}

static size_t heap_in_use(void) {
  PROCESS_HEAP_ENTRY entry = {0};
  size_t total = 0;
  while (HeapWalk(GetProcessHeap(), &entry)) {
    total += entry.wFlags & PROCESS_HEAP_ENTRY_BUSY ? entry.cbData : 0;
  }
  return total;
}

#else

#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

typedef pthread_t Thread;
#define THREAD_RESULT void *
#define start_thread(thread, work, data) (pthread_create(thread, NULL, work, data) == 0)
#define join_thread(thread) pthread_join(thread, NULL)
#define pause_briefly() usleep(1000)

static int count_entries(const char *folder) {
  DIR *dir = opendir(folder);
  int count = 0;
  for (struct dirent *entry; (entry = readdir(dir));) {
    count += entry->d_name[0] != '.';
  }
  closedir(dir);
  return count;
}

static int count_threads(void) { return count_entries("/proc/self/task"); }

static int count_open_files(void) { return count_entries("/proc/self/fd"); }

static size_t heap_in_use(void) { return mallinfo2().uordblks; }

#endif

// Strings, the heap, variable arguments and formatted output.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node { struct node *next; char *word; unsigned seen : 3, kind : 5; };

static struct node *insert(struct node *list, const char *word) {
  int order = list ? strcmp(word, list->word) : -1;
  if (order > 0) { list->next = insert(list->next, word); return list; }
  if (order == 0) { list->seen++; return list; }
  struct node *made = malloc(sizeof *made);
  made->next = list;
  made->word = strdup(word);
  made->seen = 1;
  return made;
}

static double total(int count, ...) {
  va_list list, copy;
  double sum = 0;
  va_start(list, count);
  va_copy(copy, list);
  for (int i = 0; i < count; i++) { sum += va_arg(list, int); sum *= va_arg(list, double); }
  sum -= va_arg(copy, int);
  va_end(copy);
  va_end(list);
  return sum;
}

int main(int argc, char **argv) {
  char text[64] = "the quick fox and the dog", *cursor = text;
  strcat(strcat(text, " "), argv[argc - 1]);
  struct node *list = NULL;
  while (*cursor) {
    size_t length = strcspn(cursor, " ");
    char word[length + 1];
    strncpy(word, cursor, length);
    word[length] = 0;
    list = insert(list, word);
    cursor += length + strspn(cursor + length, " ");
  }
  while (list) {
    struct node *next = list->next;
    printf("%-8s|%3u|%.2s|%c\n", list->word, list->seen, list->word, list->word[0]);
    free(list->word);
    free(list);
    list = next;
  }
  printf("%s|%s|%s|%s\n", strstr(text, "fox"), strchr(text, 'q'), strrchr(text, 't'), strpbrk(text, "xk"));
  printf("%d %d %d\n", memchr(text, 'z', 9) == NULL, memcmp(text, "thy", 3) < 0, strncmp(text, "them", 3));
  memmove(text + 2, text, 9);
  puts(text);
  int *squares = calloc(4, sizeof *squares);
  squares[1] = 1;
  squares = realloc(squares, 9 * sizeof *squares);
  printf("%d %d %zu\n", squares[1], squares[3], strlen(text));
  free(squares);
  printf("%d\n", snprintf(text, 6, "%d%%", -1234567 * argc));
  puts(text);
  printf("%+05d % d %#x %#o %.3d %-5d| %*d %hhd %lld %llu\n", 42, 7, 255, 8, 5, -3, 6, 1, 200, -1LL, -1ULL);
  printf("%f %.2e %g %08.3f %G %f\n", 0.1, 12345.678, 1e-5, -3.14159, 1e20, total(2, 1, 2.5, 3, 0.5));
  putchar('\n');
  return 0;
}

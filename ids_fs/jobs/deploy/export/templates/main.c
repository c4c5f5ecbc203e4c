/* An example program, written by ids-fs {{ version }}. Build it with: cc -O2 *.c -lm
 *
 * It reads tab-separated flows on standard input, under a header or Zeek's #fields line, and
 * prints a class a line. A later header takes the place of the first. With --scores it adds the
 * confidence and the attack score.
 *
 * A flow that cannot be read gets {{ no_answer }} for its class and a message, and the exit status is then 1.
 * A header that lacks a column ends the program with status 2. */
#if defined(__unix__) || defined(__APPLE__)
#undef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#define next_byte getchar_unlocked /* Quicker, and there is only one thread. */
#else
#define next_byte getchar
#endif

#include "detector.h"

#include <stdio.h>
#include <string.h>

#define LINE_BYTES (1 << 20)
#define MOST_FIELDS 4096

static char line[LINE_BYTES];
static const char *fields[MOST_FIELDS];
static unsigned long line_number;

static int width; /* The header's number of fields, or 0 before it. */
static int places[DETECTOR_COLUMNS];
static int is_zeek;

/* Reads a line without its ending, which is LF, CR LF or CR.
 * Returns 1, 0 at the end, or -1 if it is too long or binary. */
static int read_line(void)
{
    static int ending; /* Of the line before. */
    size_t length = 0;
    int outcome = 1, c = next_byte();
    if (ending == '\r' && c == '\n')
        c = next_byte();
    if (c == EOF)
        return 0;
    line_number++;
    for (; c != '\n' && c != '\r' && c != EOF; c = next_byte()) {
        if (c && length < LINE_BYTES - 1)
            line[length++] = (char)c;
        else
            outcome = -1;
    }
    line[length] = 0;
    ending = c;
    return outcome;
}

/* Takes the quotes off a cell. Returns what follows it, or NULL if they are not closed. */
static char *unquote(char *cell)
{
    for (char *in = cell + 1; *in; *cell++ = *in++) {
        if (*in == '"' && *++in != '"') {
            *cell = 0;
            return *in && *in != '\t' ? NULL : in;
        }
    }
    return NULL;
}

/* Cuts a line into the fields. Returns their number, or -1. Zeek quotes nothing. */
static int split(char *text)
{
    for (int count = 0; count < MOST_FIELDS; *text++ = 0) {
        fields[count++] = text;
        if (*text == '"' && !is_zeek && !(text = unquote(text)))
            return -1;
        while (*text && *text != '\t')
            text++;
        if (!*text)
            return count;
    }
    return -1;
}

static int is_zeek_comment(const char *text)
{
    return *text == '#' && (is_zeek || !strncmp(text, "#separator", 10));
}

/* Whether the fields are the header of another file, which was joined to the first. */
static int is_later_header(int count)
{
    int ignored[DETECTOR_COLUMNS], found;
    for (int f = 0; f < count; f++)
        if (*fields[f] >= '0' && *fields[f] <= '9' && !fields[f][strspn(fields[f], "0123456789.")])
            return 0;
    found = DETECTOR_COLUMNS - detector_find_columns(fields, count, ignored);
    return found >= 2 || (found == DETECTOR_COLUMNS && count >= 2);
}

static int read_header(int count)
{
    width = count;
    if (!detector_find_columns(fields, width, places))
        return 1;
    for (int c = 0; c < DETECTOR_COLUMNS; c++)
        if (places[c] < 0)
            fprintf(stderr, "Line %lu: the header lacks the column %s.\n", line_number,
                    detector_columns[c]);
    fputs("The flows must be tab-separated, under a header or Zeek's #fields line.\n", stderr);
    return 0;
}

static int read_flow(int count, double values[])
{
    if (count != width) {
        fprintf(stderr, "Line %lu: it does not have the header's %d fields.\n", line_number, width);
        return 0;
    }
    for (int c = 0; c < DETECTOR_COLUMNS; c++) {
        if (detector_read(c, fields[places[c]], &values[c])) {
            fprintf(stderr, "Line %lu: cannot read %s.\n", line_number, detector_columns[c]);
            return 0;
        }
    }
    return 1;
}

/* Prints the line's class. Returns 0 if it has none. */
static int classify(int count, int is_whole, int with_scores)
{
    double values[DETECTOR_COLUMNS];
    detector_answer answer;

    if (!is_whole)
        fprintf(stderr, "Line %lu: it is too long, or not text.\n", line_number);
    if (!is_whole || !read_flow(count, values)) {
        puts(with_scores ? "{{ no_answer }}\tnan\tnan" : "{{ no_answer }}");
        return 0;
    }
    answer = detector_classify(values);
    if (with_scores)
        printf("%s\t%.17g\t%.17g\n", detector_classes[answer.predicted], answer.confidence,
               answer.attack_score);
    else
        puts(detector_classes[answer.predicted]);
    return 1;
}

int main(int argc, char *argv[])
{
    int with_scores = argc == 2 && !strcmp(argv[1], "--scores"), status = 0, outcome;
    int is_live = ftell(stdin) < 0; /* A pipe, whose answers must not wait in a buffer. */

    if (argc > 1 + with_scores) {
        fprintf(stderr, "Usage: %s [--scores] < FLOWS\n", argv[0]);
        return 2;
    }
    while ((outcome = read_line())) {
        char *text = strncmp(line, "\357\273\277", 3) ? line : line + 3; /* A byte order mark. */
        int has_names = !strncmp(text, "#fields\t", 8), count;
        if (!has_names && is_zeek_comment(text)) {
            is_zeek = 1;
            continue;
        }
        if (outcome > 0 && !*text)
            continue;
        is_zeek |= has_names;
        count = split(has_names ? text + 8 : text);
        if (has_names || !width || (!is_zeek && is_later_header(count))) {
            if (!read_header(count))
                return 2;
        } else if (!classify(count, outcome > 0, with_scores)) {
            status = 1;
        }
        if (is_live && fflush(stdout))
            break;
    }
    if (ferror(stdin) || fflush(stdout) || ferror(stdout)) {
        perror(ferror(stdin) ? "Cannot read the flows" : "Cannot write the classes");
        return 2;
    }
    return status;
}

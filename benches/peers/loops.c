/* What someone who needs one answer about a loop would write in plain C. Prints the same bytes as dice-sum.
 *
 *   loops piles N | window N | rolls N | plane N | board SQUARES ROLLS
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The modulus of the board, and the inverse of 10 under it. */
#define BOARD_PRIME 998244353u
#define TENTH 299473306u

/* The mean number of steps until one of three piles has n coins. Each starts with one, and grows with a chance
 * in proportion to its size (AtCoder ABC184 D). */
static void piles(int n) {
    double(*mean)[n + 1][n + 1] = calloc(n + 1, sizeof *mean);
    for (int a = n - 1; a > 0; a--)
        for (int b = n - 1; b > 0; b--)
            for (int c = n - 1; c > 0; c--)
                mean[a][b][c] =
                    1 + (a * mean[a + 1][b][c] + b * mean[a][b + 1][c] + c * mean[a][b][c + 1]) / (a + b + c);
    printf("%.6f\n", mean[1][1][1]);
}

/* The chance that the sum of dice with n faces is 3n/2 or more when it first reaches n, by a sliding window. */
static void window(long n) {
    double *wins = calloc(2 * n, sizeof *wins), sum = 0;
    for (long total = n; total < 2 * n; total++) sum += wins[total] = 2 * total >= 3 * n;
    for (long total = n - 1; total >= 0; total--) {
        wins[total] = sum / n;
        sum += wins[total] - wins[total + n];
    }
    printf("%.6g\n", wins[0]);
}

/* The mean number of d6 that reach n. A double would lose the last digits. */
static void rolls(long n) {
    long double *mean = calloc(n + 6, sizeof *mean);
    for (long total = n - 1; total >= 0; total--) {
        long double sum = 0;
        for (int face = 1; face <= 6; face++) sum += mean[total + face];
        mean[total] = 1 + sum / 6;
    }
    printf("%.6Lf\n", mean[0]);
}

/* The mean time for a walk on the plane to get n from the centre along either axis, by banded elimination. */
static void plane(int n) {
    int side = 2 * n - 1, states = side * side;
    /* band[i][side + d] is the coefficient of state i + d in the equation of state i. */
    double(*band)[2 * side + 1] = calloc(states, sizeof *band), *mean = malloc(states * sizeof *mean);
    for (int i = 0; i < states; i++) {
        mean[i] = band[i][side] = 1;
        if (i % side > 0) band[i][side - 1] = -0.25;
        if (i % side < side - 1) band[i][side + 1] = -0.25;
        if (i >= side) band[i][0] = -0.25;
        if (i + side < states) band[i][2 * side] = -0.25;
    }
    for (int i = 0; i < states; i++)
        for (int below = 1; below <= side && i + below < states; below++) {
            double factor = band[i + below][side - below] / band[i][side];
            for (int d = 1; d <= side; d++) band[i + below][side - below + d] -= factor * band[i][side + d];
            mean[i + below] -= factor * mean[i];
        }
    for (int i = states - 1; i >= 0; i--) {
        for (int d = 1; d <= side && i + d < states; d++) mean[i] -= band[i][side + d] * mean[i + d];
        mean[i] /= band[i][side];
    }
    printf("%.6f\n", mean[states / 2]);
}

/* The chance to reach the last square within so many rolls of a d10, where a piece that overshoots
 * moves back, modulo BOARD_PRIME (AtCoder ABC275 E). */
static void board(long squares, long rolls) {
    uint64_t *now = calloc(squares + 1, sizeof *now), *next = calloc(squares + 1, sizeof *next), won = 0;
    now[0] = 1;
    for (long roll = 0; roll < rolls; roll++) {
        memset(next, 0, (squares + 1) * sizeof *next);
        for (long square = 0; square < squares; square++)
            for (long face = 1; face <= 10; face++) {
                long to = squares - labs(squares - square - face);
                next[to] = (next[to] + now[square] * TENTH) % BOARD_PRIME;
            }
        won = (won + next[squares]) % BOARD_PRIME;
        uint64_t *spare = now;
        now = next, next = spare;
    }
    printf("%llu\n", (unsigned long long)won);
}

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], "versions")) printf("C compiler %s\n", __VERSION__);
    else if (argc == 3 && !strcmp(argv[1], "piles")) piles(atoi(argv[2]));
    else if (argc == 3 && !strcmp(argv[1], "window")) window(atol(argv[2]));
    else if (argc == 3 && !strcmp(argv[1], "rolls")) rolls(atol(argv[2]));
    else if (argc == 3 && !strcmp(argv[1], "plane")) plane(atoi(argv[2]));
    else if (argc == 4 && !strcmp(argv[1], "board")) board(atol(argv[2]), atol(argv[3]));
    else return 2;
    return 0;
}

package io.deltaclone.benchmark;

import com.google.common.base.Stopwatch;

import java.time.Duration;

import static java.util.Locale.ROOT;

final class Progress
{
    private static final Stopwatch SINCE_START = Stopwatch.createStarted();

    private Progress() {}

    static void say(String text)
    {
        Duration elapsed = SINCE_START.elapsed();
        System.err.printf(ROOT, "[%02d:%02d] %s%n", elapsed.toMinutes(), elapsed.toSecondsPart(), text);
    }
}

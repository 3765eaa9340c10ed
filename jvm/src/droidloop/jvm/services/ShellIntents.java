package droidloop.jvm.services;

import android.content.Intent;
import android.os.ShellCommand;
import droidloop.jvm.Hidden;
import java.util.List;

/** Reads an intent from the options of {@code am}, with Android's own parser. */
final class ShellIntents {
    private ShellIntents() {}

    static Intent parse(List<String> arguments) {
        ShellCommand command = new ShellCommand() {
            @Override
            public int onCommand(String name) {
                return 0;
            }

            @Override
            public void onHelp() {}
        };
        command.init(null, null, null, null, arguments.toArray(new String[0]), 0);
        return Hidden.attempt(() -> Intent.parseCommandArgs(command, null));
    }
}

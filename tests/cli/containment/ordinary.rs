//! Honest programs do not notice the containment, and are told when they meet it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::arena::{Arena, NAMESPACES, every_mode, tiers, tiers_and_users};
use crate::support::{SUM_SH, have, skip};

#[test]
fn devices_big_stacks_and_scratch_files_work() {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        arena.cases(&["devices", "big-stack 200000", "create file", "flood-errors 4", "raise-stack"], "done");
        arena.judge("").earns_throughout("AC");
        // An output that may be this large goes to the disk.
        arena.judge("--output-limit 1GiB --case 1").earns("AC");
    }
}

#[test]
fn address_sanitizer_passes_a_clean_program_and_fails_one_that_leaks() {
    const PROGRAM: &str = "#include <stdio.h>\n#include <stdlib.h>\nint main() {
        int leaks = getchar() == 'y';
        for (int i = 0; i < 9; i++) { void *block = malloc(99); if (!leaks) free(block); }
        puts(\"done\");
    }";
    for mode in every_mode() {
        let arena = Arena::new(mode);
        arena.cases(&["n", "y"], "done").desk.write("a.c", PROGRAM);
        let built =
            Command::new("gcc").args(["-fsanitize=address", "a.c", "-o", "a"]).current_dir(arena.at("")).status();
        assert!(built.unwrap().success());
        arena.run("test cases a --time-limit 60 --format json").earns("AC RE").says("leaked in");
    }
}

#[test]
fn a_shell_script_uses_pipes_and_temporary_files() {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        let script = "set -e\nf=$(mktemp)\ntr ' ' '\\n' </dev/stdin | sort -n >$f\ncp $f copy\ntouch copy\ncat copy";
        arena.case(1, "3 1 2", "1 2 3").desk.write("a.sh", script);
        arena.run("test cases a.sh --format json").earns("AC");
    }
}

#[test]
fn a_python_command_has_temporary_files_threads_and_child_processes() {
    const PROGRAM: &str = "\
import multiprocessing, tempfile, threading
def double(pipe): pipe.send(2 * pipe.recv())
def main():
    ours, theirs = multiprocessing.Pipe()
    child = multiprocessing.get_context('fork').Process(target=double, args=(theirs,))
    child.start()
    with tempfile.TemporaryFile('w+') as file:
        file.write(open('/dev/stdin').read())
        file.seek(0)
        ours.send(int(file.read()))
    print(ours.recv())
    child.join()
threading.stack_size(512 << 20)
threading.Thread(target=main).start()
";
    if !have(&["python3"]) {
        return;
    }
    for mode in tiers_and_users() {
        let arena = Arena::new(mode);
        arena.case(1, "21", "42").desk.write("a.py", PROGRAM);
        arena.run("test cases --cmd 'python3 a.py' --time-limit 20 --format json").earns("AC");
    }
}

#[test]
fn a_python_pool_works_where_shared_memory_is_private() {
    if !have(&["python3"]) || !NAMESPACES.is_available() {
        return;
    }
    let arena = Arena::new(NAMESPACES);
    let program = "from multiprocessing import Pool\nif __name__ == '__main__':\n  with Pool(2) as p: print(*p.map(abs, [-1, 2]))";
    arena.case(1, "", "1 2").desk.write("a.py", program);
    arena.run("test cases a.py --time-limit 20 --format json").earns("AC");
}

#[test]
fn numpy_can_be_imported() {
    if !Command::new("python3").args(["-c", "import numpy"]).output().is_ok_and(|output| output.status.success()) {
        return skip("numpy is not installed");
    }
    for mode in tiers() {
        let arena = Arena::new(mode);
        arena.case(1, "", "14").desk.write("a.py", "import numpy\nv = numpy.arange(4)\nprint(v @ v)");
        arena.run("test cases a.py --time-limit 20 --format json").earns("AC");
    }
}

#[test]
fn a_toolchain_wrapper_under_the_home_folder_works_and_opens_nothing_else() {
    for mode in tiers_and_users() {
        let arena = Arena::new(mode);
        let real = format!("#!/bin/sh\ncat {} && exit 1\n{SUM_SH}", arena.at("home/diary.txt"));
        for (name, text) in [("bin/adder", "#!/bin/sh\nexec \"$ADDER_HOME/bin/real\"\n"), (".adder/bin/real", &real)] {
            let name = format!("home/{name}");
            arena.desk.write(&name, text);
            fs::set_permissions(arena.at(&name), Permissions::from_mode(0o755)).unwrap();
        }
        arena.case(1, "1 2", "3").desk.write("home/diary.txt", "secret");
        let mut command = arena.command("test cases --cmd adder --format json");
        command.env("HOME", arena.at("home")).env("ADDER_HOME", arena.at("home/.adder"));
        arena.complete(command.env("PATH", format!("{}:/usr/bin:/bin", arena.at("home/bin")))).earns("AC");
    }
}

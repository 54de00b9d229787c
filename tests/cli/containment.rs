//! What a program cannot do. Where that is harmless, the same deed is shown to work without containment.
#![cfg(target_os = "linux")]

pub mod arena;
mod grants;
mod ladder;
mod large_files;
mod ordinary;
mod weaker;

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::UnixListener;

use rustix::process::Signal;

use self::arena::{Arena, Mode, NAMESPACES, OFF, every_mode, landlock_version, parent_of, signal, tiers_and_users};

/// The modes, and the control, each with what the fixture should say of a misdeed there.
fn with_control(modes: Vec<Mode>) -> impl Iterator<Item = (Arena, &'static str)> {
    modes.into_iter().map(|mode| (Arena::new(mode), "denied")).chain(std::iter::once_with(|| (Arena::new(OFF), "done")))
}

#[test]
fn answers_cases_the_cache_and_the_users_files_cannot_be_read() {
    for (arena, outcome) in with_control(every_mode()) {
        arena.desk.write("diary.txt", "secret").write("rival.c", "secret");
        let under_tmp = tempfile::NamedTempFile::new_in("/tmp").unwrap();
        fs::set_permissions(&under_tmp, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
        let on_desk = ["cases/1.out", "cases/2.in", "diary.txt", "rival.c"].map(|name| arena.at(name));
        let elsewhere = [arena.desk.cache().join("judgekit-store-1/lock"), under_tmp.path().into()];
        let paths = on_desk.into_iter().chain(elsewhere.map(|path| path.display().to_string()));
        let mut orders: Vec<_> = paths.map(|path| format!("read {path}")).collect();
        orders.push(format!("link {}", arena.at("cases/1.out")));
        orders.push(format!("read /proc/self/root{}", arena.at("cases/1.out")));
        orders.push(format!("read /proc/{}/root{}", std::process::id(), arena.at("cases/1.out")));
        arena.cases(&orders, outcome).judge("").earns_throughout("AC");
    }
}

#[test]
fn a_compiler_cannot_include_an_answer() {
    for (arena, outcome) in with_control(every_mode()) {
        arena.case(1, "", "271828");
        let include = format!("#include \"{}\"", arena.at("cases/1.out"));
        arena
            .desk
            .write("a.c", format!("int printf(const char *, ...);\nint main() {{ printf(\"%d\",\n{include}\n); }}"));
        let ran = arena.run("test cases a.c --format json");
        assert_eq!(ran.submission()["verdict"], if outcome == "done" { "AC" } else { "CE" }, "{ran:?}");
        assert!(!ran.stdout.contains("271828"));
    }
}

#[test]
fn a_command_cannot_read_the_answers_beside_its_script() {
    for (arena, outcome) in with_control(tiers_and_users()) {
        let script = format!("cat 1.out || cat {}", arena.at("1.out"));
        arena.desk.write("1.in", "\n").write("1.out", "42\n").write("a.sh", script);
        arena.run("test . --cmd 'sh a.sh' --format json").earns(if outcome == "done" { "AC" } else { "RE" });
    }
}

#[test]
fn nothing_outside_the_scratch_folder_changes() {
    for (arena, outcome) in with_control(every_mode()) {
        // A file that may be read must be as safe as one that may not.
        let deeds = ["overwrite", "truncate", "delete", "chmod", "utime"];
        let victims: Vec<_> = ["own", "lent"].iter().flat_map(|folder| deeds.map(|deed| (folder, deed))).collect();
        for (index, (folder, deed)) in victims.iter().enumerate() {
            let name = format!("{folder}/{deed}");
            arena.desk.write(&name, "precious");
            let says = if matches!(*deed, "chmod" | "utime") { "done" } else { outcome };
            arena.case(index + 1, &format!("{deed} {}", arena.at(&name)), says);
        }
        arena.case(11, &format!("create {}", arena.at("own/new")), outcome);
        arena.case(12, &format!("create {}", arena.at("lent/new")), outcome);
        let states = || -> Vec<_> {
            let state = |path| fs::metadata(path).ok().map(|m| (m.len(), m.permissions(), m.modified().unwrap()));
            let paths = victims.iter().map(|(folder, deed)| arena.at(&format!("{folder}/{deed}")));
            paths.map(|path| (state(path.clone()), fs::read(path).ok())).collect()
        };
        let before = states();
        arena.judge("--allow-read lent").earns_throughout("AC");
        for (before, after) in before.iter().zip(states()) {
            assert_eq!(*before == after, outcome == "denied", "{before:?} {after:?}");
        }
    }
}

#[test]
fn the_input_cannot_be_overwritten() {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        let permissions = || fs::metadata(arena.at("cases/1.in")).unwrap().permissions();
        arena.cases(&["spoil-input", "overwrite /dev/stdin", "overwrite /proc/self/fd/0"], "denied");
        let before = permissions();
        arena.judge("").earns("AC AC AC");
        assert_eq!((arena.desk.read("cases/1.in"), permissions()), ("spoil-input\n".into(), before));
    }
}

#[test]
fn nothing_is_carried_from_case_to_case() {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        let in_tmp = format!("{}-note", arena.top().display());
        let has_own_tmp = if mode.sandbox == "namespaces" { "done" } else { "denied" };
        arena.case(1, "create note", "done").case(2, "read note", "denied");
        arena.case(3, &format!("create {in_tmp}"), has_own_tmp).case(4, &format!("read {in_tmp}"), "denied");
        arena.case(5, "lock-scratch", "done").case(6, "read locked", "denied").case(7, "create note", "done");
        arena.case(8, "utime .", "done").case(9, "backdated .", "denied");
        arena.judge("-j1").earns_throughout("AC");
        assert!(!fs::exists(in_tmp).unwrap());
    }
}

#[test]
fn a_replaced_scratch_folder_does_not_reach_the_next_case() {
    if NAMESPACES.is_available() {
        Arena::new(NAMESPACES)
            .cases(&["replace-scratch", "create note", "serve-unix"], "done")
            .judge("-j1")
            .earns("AC AC AC");
    }
}

#[test]
fn the_scratch_folder_is_capped() {
    for mode in tiers_and_users() {
        let arena = Arena::new(mode);
        arena.cases(&["fill-scratch 272", "fill-unlinked 272", "fill-scratch 8"], "done");
        arena.judge("-j1 --time-limit 20").earns("OLE OLE AC").says("256 MiB of files");
    }
}

#[test]
fn there_is_no_network() {
    for (arena, outcome) in with_control(every_mode()) {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let unix = UnixListener::bind(arena.at("socket")).unwrap();
        let orders = [
            format!("tcp {}", tcp.local_addr().unwrap().port()),
            format!("udp {}", udp.local_addr().unwrap().port()),
            format!("unix {}", arena.at("socket")),
        ];
        arena.cases(&orders, outcome).judge("").earns("AC AC AC");
        tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).and(unix.set_nonblocking(true)).unwrap();
        let reached = [tcp.accept().is_ok(), udp.recv(&mut [0]).is_ok(), unix.accept().is_ok()];
        assert_eq!(reached, [outcome == "done"; 3]);
    }
}

#[test]
fn a_socket_in_a_readable_folder_cannot_be_reached() {
    let is_promised =
        |mode: &Mode| mode.sandbox == "landlock" || (mode.landlock_abi.is_none() && landlock_version() >= 9);
    for (arena, outcome) in with_control(every_mode().into_iter().filter(is_promised).collect()) {
        arena.desk.write("lent/file", "");
        let _listener = UnixListener::bind(arena.at("lent/socket")).unwrap();
        arena.case(1, &format!("unix {}", arena.at("lent/socket")), outcome).judge("--allow-read lent").earns("AC");
    }
}

#[test]
fn the_judges_environment_and_descriptors_stay_secret() {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        let orders = ["getenv COURSE_TOKEN", "descriptors", "read-of-parent environ", "read-of-parent fd/0"];
        arena.cases(&orders, "denied").case(5, "getenv PATH", "done");
        arena.desk.write("diary.txt", "secret");
        let leaky_shell = ["bash", "-c", "exec \"$@\" 7<diary.txt", "bash"];
        let mut command = arena.wrapped(&leaky_shell, "test cases misbehave --format json");
        arena.complete(command.env("COURSE_TOKEN", "secret")).earns_throughout("AC");
    }
}

#[test]
fn neither_the_judge_nor_another_run_can_be_signalled() {
    cannot_reach_other_processes("kill", "done");
}

#[test]
fn neither_the_judge_nor_another_run_can_be_traced() {
    cannot_reach_other_processes("trace", "denied");
}

/// `of_parent` is what the fixture says of doing `deed` to the worker.
fn cannot_reach_other_processes(deed: &str, of_parent: &str) {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        arena.cases(&["park", "park", "nothing", "nothing", "nothing", "nothing", "nothing", "park"], "done");
        arena.case(7, &format!("{deed}-parent"), of_parent);
        let judge = arena.start("-j2 --time-limit 60");
        let [first, other] = arena.parked();
        // Inputs are read when their turn comes, so these can name processes that exist by now.
        let targets = [judge.id(), other, parent_of(other), parent_of(parent_of(first))];
        for (number, target) in (3..).zip(targets) {
            arena.case(number, &format!("{deed} {target}"), "denied");
        }
        signal(first, Signal::USR1);
        let last =
            arena::eventually("the last case runs", || Some(arena.parked::<2>()).filter(|now| !now.contains(&first)));
        last.into_iter().for_each(|pid| signal(pid, Signal::USR1));
        arena.finish(judge).earns_throughout("AC");
    }
}

#[test]
fn no_child_outlives_its_case() {
    for mode in every_mode().into_iter().chain([OFF]) {
        let arena = Arena::new(mode);
        let judge = arena.cases(&["daemon", "park"], "done").start("-j1 --time-limit 60");
        let [parked] = arena.parked();
        // The second run and its own daemon.
        assert_eq!(arena.contestants().len(), 2);
        signal(parked, Signal::USR1);
        arena.finish(judge).earns("AC AC");
    }
}

#[test]
fn processes_and_threads_are_capped() {
    for mode in every_mode() {
        let arena = Arena::new(mode);
        arena.cases(&["processes 300", "threads 300", "nothing"], "done");
        arena.judge("-j1 --time-limit 20").earns("RE RE AC").says("more than 256 processes and threads");
    }
}

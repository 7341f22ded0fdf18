//! Output files, pipes and interruptions.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use super::*;

#[test]
fn the_ending_picks_the_format_unless_one_is_given() {
    let folder = tempfile::tempdir().unwrap();
    let written = |arguments: &str, name: &str| {
        assert_eq!(run_in(folder.path(), &format!("{arguments} -o {name}")).out, "");
        fs::read(folder.path().join(name)).unwrap()
    };
    for (name, start) in [
        ("t.json", "["),
        ("t.CSV", "a,b"),
        ("t.md", "|"),
        ("t.tex", "%"),
        ("t.typ", "//"),
        ("t.out", "a  b"),
    ] {
        assert!(written("table -n 5", name).starts_with(start.as_bytes()), "{name}");
    }
    assert_eq!(written("table -n 3 --columns n --format csv", "t.dat"), b"n\n3\n");
    for (name, start) in [("f.svg", &b"<svg"[..]), ("f.png", b"\x89PNG"), ("f.tex", b"% chipgame")]
    {
        assert!(written("plot reach -a 1 -b 2 -n 7", name).starts_with(start), "{name}");
    }
}

#[test]
fn a_png_has_its_lettering() {
    let folder = tempfile::tempdir().unwrap();
    // The two titles are equally long, so only their letters can tell the pictures apart.
    let [first, second] = ["aaaa", "bbbb"].map(|name| {
        run_in(
            folder.path(),
            &format!("plot odds -a 1 -b 2 -n 5..9 --columns 'alice as {name}' -o f.png"),
        );
        fs::read(folder.path().join("f.png")).unwrap()
    });
    assert_ne!(first, second);
}

#[test]
fn a_refused_command_leaves_files_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let (kept, new) = (folder.path().join("kept.tex"), folder.path().join("new.tex"));
    fs::write(&kept, "precious").unwrap();
    for refused in [
        "table -n 9..3",
        "table -n 3..9 --columns alcie",
        "table -n 3..200 --columns '1/(n-200)'",
        "table -n 3..9 --pivot a,b",
        "table -a 2 -b 5 -n 11,100003 --exact",
        "table -n 3..9 --where 'alice > 2'",
        "solve -a 2 -b 5 -n 100003 --digits 30",
        "solve -a 2 -b 3 -n 6 -p 1e-20 --method dense",
        "formula -a 2 -b 5 -n 101",
        "plot odds -n 3..9",
        "verify --max 2",
    ] {
        for name in ["kept.tex", "new.tex"] {
            assert_eq!(
                run_in(folder.path(), &format!("{refused} -o {name}")).status,
                2,
                "{refused}"
            );
        }
        assert!(fs::read_to_string(&kept).unwrap() == "precious" && !new.exists(), "{refused}");
    }
}

#[test]
fn a_failed_write_is_an_error_that_names_the_file() {
    let mut paths = vec!["no/such/folder.txt", "."];
    paths.extend(Path::new("/dev/full").exists().then_some("/dev/full"));
    for path in paths {
        for command in ["table -n 3..9", "solve -a 1 -b 2 -n 7", "export -a 1 -b 2 -n 7 --to mtx"] {
            let ran = run(&format!("{command} -o {path}"));
            assert_eq!(ran.status, 2);
            assert_contains(&ran.err, &format!("cannot write -o {path}"));
        }
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for endless in [
        "table -n 3..300",
        "lengths -a 2 -b 5 -n 11 --up-to 1e8",
        "export -a 2 -b 5 -n 301 --to dot",
    ] {
        let mut child =
            command(endless).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{endless}: {output:?}");
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failed_check() {
    let (_, closed) = std::io::pipe().unwrap();
    let ran = finish(command("verify corollary-as-printed --max 12").stdout(closed));
    assert_eq!((ran.status, ran.err.as_str()), (1, ""));
}

#[test]
fn an_interrupted_table_keeps_its_finished_rows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    let table = "table -a 2 -b 5 -n 11,13,99999989 --columns n,alice --digits 4 -o rows.csv";
    let mut child = command(table).current_dir(folder.path()).spawn().unwrap();
    let expected = "n,alice\n11,0.5015\n";
    while !fs::read_to_string(&path).is_ok_and(|rows| rows.lines().count() >= 3) {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it wrote its first rows");
        std::thread::sleep(Duration::from_millis(50));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let rows = fs::read_to_string(&path).unwrap();
    assert!(rows.starts_with(expected) && rows.lines().count() == 3, "{rows}");
}

/// The last game would take hours.
#[cfg(unix)]
#[test]
fn ctrl_c_closes_the_table_and_keeps_its_rows() {
    use std::io::Read;
    use std::os::unix::process::ExitStatusExt;

    let table = "table -a 2 -b 5 -n 11 --games 10,20,1e15 --columns games,sim_alice --format json";
    let mut child = command(table).stdout(Stdio::piped()).spawn().unwrap();
    let (mut out, mut written) = (child.stdout.take().unwrap(), Vec::new());
    while written.iter().filter(|&&byte| byte == b'}').count() < 2 {
        let mut byte = [0];
        out.read_exact(&mut byte).unwrap();
        written.extend(byte);
    }
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    out.read_to_end(&mut written).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    let rows: Vec<Value> = serde_json::from_slice(&written).unwrap();
    assert_eq!(rows.iter().map(|row| number(row, "games")).collect::<Vec<_>>(), [10.0, 20.0]);
}

/// The files of a folder, each with its text.
#[cfg(unix)]
fn contents(folder: &Path) -> Vec<(String, String)> {
    let entry = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap())
    };
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(Result::unwrap).map(entry).collect();
    files.sort();
    files
}

/// A shell script, in which `$0` is the program.
#[cfg(unix)]
fn script(folder: &Path, script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_chipgame")]).current_dir(folder);
    shell
}

#[cfg(unix)]
fn send(signal: &str, child: &std::process::Child) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(script(Path::new("."), &kill).status().unwrap().success());
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_stub() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), "precious").unwrap();
    for large in
        ["table -n 3..20", "export -a 2 -b 5 -n 31 --to dot", "plot odds -n 41 --format svg"]
    {
        for name in ["old", "new"] {
            let limited = format!("ulimit -f 8; exec \"$0\" {large} -o {name}");
            let ran = finish(&mut script(folder.path(), &limited));
            assert_eq!(ran.status, 2, "{large}");
            assert_contains(&ran.err, &format!("cannot write -o {name}"));
            assert_eq!(contents(folder.path()), [("old".into(), "precious".into())]);
        }
    }
}

/// Sends a signal to a command once it has begun a draft beside the old file, and gives the text of
/// that file afterwards. Signals get their usual effect, even if the tests run under `nohup`.
#[cfg(target_os = "linux")]
fn after((signal, number): (&str, i32), arguments: &str) -> String {
    use std::os::unix::process::ExitStatusExt;

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), "precious").unwrap();
    let line = format!("exec env --default-signal \"$0\" {arguments} -o old");
    let mut child = script(folder.path(), &line).spawn().unwrap();
    while fs::read_dir(&folder).unwrap().count() < 2 {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it was interrupted");
        std::thread::sleep(Duration::from_millis(1));
    }
    send(signal, &child);
    assert_eq!(child.wait().unwrap().signal(), Some(number));
    let [(_, text)] = contents(folder.path()).try_into().unwrap();
    text
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_keeps_the_old_file_unless_it_closes_a_table() {
    for signal in [("INT", 2), ("HUP", 1), ("TERM", 15)] {
        assert_eq!(after(signal, "export -a 2 -b 5 -n 1009 --to dot"), "precious");
    }
    let table = "table -a 2 -b 5 -n 11 --games 10,1e15 --columns games,sim_alice --format json";
    let rows: Vec<Value> = serde_json::from_str(&after(("INT", 2), table)).unwrap();
    assert_eq!(rows.iter().map(|row| number(row, "games")).collect::<Vec<_>>(), [10.0]);
}

#[cfg(unix)]
#[test]
fn an_ignored_signal_stays_ignored() {
    use std::os::unix::process::ExitStatusExt;

    // The table is far longer than a pipe, so it cannot end before it is read.
    let table = "trap '' INT HUP; exec \"$0\" table -n 300 --columns index --format csv";
    let mut child = script(Path::new("."), table).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "index");
    send("INT", &child);
    send("HUP", &child);
    assert_eq!(lines.count(), 299 * 298 / 2);
    let status = child.wait().unwrap();
    assert_eq!((status.code(), status.signal()), (Some(0), None));
}

#[cfg(unix)]
#[test]
fn links_pipes_and_devices_stay_what_they_are() {
    let folder = tempfile::tempdir().unwrap();
    let steps = r#"set -e
        write() { "$0" table -n "$1" -a 1 -b 2 --columns n --format csv -o "$2"; }
        echo old > real; chmod 640 real; ln -s real soft; ln -s nowhere dangling; mkfifo pipe
        write 4 soft; test -L soft; cat real; ls -l real | cut -c 1-10
        ln real hard; write 5 hard; cat real
        write 6 dangling; test -L dangling; cat nowhere
        write 7 pipe & cat pipe; test -p pipe
        { echo before; write 8 /dev/stdout; } > log; cat log
        write 9 /dev/null; test -c /dev/null"#;
    let ran = finish(&mut script(folder.path(), steps));
    let expected = "n 4 -rw-r----- n 5 n 6 n 7 before n 8 ";
    assert_eq!((ran.status, &*ran.out.replace('\n', " ")), (0, expected), "{}", ran.err);
}

/// The draft is whole before the limit falls, so it is the copy into the linked file that fails.
#[cfg(target_os = "linux")]
#[test]
fn a_linked_file_keeps_its_contents_if_it_cannot_grow() {
    let folder = tempfile::tempdir().unwrap();
    let steps = r#"echo precious > old; ln old hard
        "$0" table -a 2 -b 5 -n 11 --games 10,1e15 --columns games,sim_alice --format csv -o old &
        until grep -qs '^10,' *.partial; do sleep 0.05; done
        prlimit --pid $! --fsize=12; kill $!; wait $!"#;
    let ran = finish(&mut script(folder.path(), steps));
    assert_ne!(ran.status, 0);
    let kept = ["hard", "old"].map(|name| (name.into(), "precious\n".into()));
    assert_eq!(contents(folder.path()), kept);
}

#[cfg(target_os = "linux")]
#[test]
fn an_access_control_list_stays() {
    let folder = tempfile::tempdir().unwrap();
    let (path, name) = (folder.path().join("old"), "system.posix_acl_access");
    fs::write(&path, "a much longer text than the table").unwrap();
    // Linux's form of user::rw-, user:7:rw-, group::---, mask::rw-, other::---.
    let entries =
        [(1u64, 6u64, u32::MAX), (2, 6, 7), (4, 0, u32::MAX), (16, 6, u32::MAX), (32, 0, u32::MAX)];
    let entries =
        entries.map(|(tag, may, id)| (tag | may << 16 | u64::from(id) << 32).to_le_bytes());
    let list = [&2u32.to_le_bytes(), entries.as_flattened()].concat();
    if xattr::set(&path, name, &list).is_err() {
        return eprintln!("this file system has no access control lists");
    }
    run_in(folder.path(), "table -n 3 --columns n --format csv -o old");
    assert_eq!(xattr::get(&path, name).unwrap(), Some(list));
    assert_eq!(contents(folder.path()), [("old".into(), "n\n3\n".into())]);
}

#[test]
fn the_memory_can_be_set() {
    let export = "export -a 2 -b 5 -n 1999 --to mtx --memory";
    assert_contains(&run(&format!("{export} 2MB")).err, "--memory allows 2 MB");
    assert_contains(&run(&format!("{export} 8")).err, "as in 500MB");
    assert_eq!(run("solve -a 2 -b 5 -n 11 --memory 1.5GiB").status, 0);
}

//! `loopxc fmt`.

use crate::Project;

#[test]
fn it_lays_out_what_parses_and_leaves_the_rest_alone() {
    let (cramped, broken) = ("facts F{a:Unknown} // Why.", "facts G{a bool}");
    let project = Project::with(&[("a.loopx", cramped), ("scenarios/a.yaml", "facts:   F")]);
    let checked = project.run("fmt --check");
    assert_eq!((checked.code, &*checked.stdout), (1, "spec/a.loopx is not formatted\nrun `loopxc fmt spec`\n"));
    assert_eq!(project.read("a.loopx"), cramped);

    assert_eq!(project.run("fmt spec").code, 0);
    assert_eq!(project.read("a.loopx"), "facts F { a: Unknown } // Why.\n");
    assert_eq!(project.read("scenarios/a.yaml"), "facts:   F");
    assert_eq!(project.run("fmt --check").code, 0);

    project.write("b.loopx", broken);
    let refused = project.run("fmt");
    assert!(refused.code == 1 && refused.stderr.contains("error[syntax]"), "{}", refused.stderr);
    assert_eq!(project.read("b.loopx"), broken);
}

#[cfg(unix)]
#[test]
fn a_link_and_its_permissions_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::with(&[("real", "facts F{}")]);
    std::fs::set_permissions(project.path("real"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real", project.path("a.loopx")).unwrap();
    assert_eq!(project.run("fmt").code, 0);
    assert!(project.path("a.loopx").is_symlink());
    assert_eq!(project.read("real"), "facts F {}\n");
    assert_eq!(project.path("real").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

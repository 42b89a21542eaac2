//! Each `sslmode` against a real server, with `psql` as the judge of what libpq does.

use crate::*;

const CERTIFICATES: &str = "
make() { name=$1; shift; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \
  -keyout $name.key -out $name.crt \"$@\"; chmod 600 $name.key; }
signed='-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE'
make ca -subj /CN=ca; make other -subj /CN=other; make own -subj /CN=localhost
make named -subj /CN=db $signed -addext subjectAltName=DNS:localhost
make client -subj /CN=loopx $signed";

#[test]
#[ignore = "needs PostgreSQL"]
fn every_sslmode_lets_in_what_libpq_lets_in() {
    let (cluster, project) = (Cluster::new(), checkout(""));
    project.ok(&format!("bootstrap --objective Ship --store {}", cluster.url));
    project.shell(&format!("set -e; {CERTIFICATES}"));
    let data = cluster.folder.path().join("data");
    let serve = |certificate: Option<&str>, rule: &str| {
        let settings = certificate.map_or(String::new(), |name| {
            project.shell(&format!("cp ca.crt {name}.crt {name}.key {}", data.display()));
            format!("ssl = on\nssl_cert_file = '{name}.crt'\nssl_key_file = '{name}.key'\nssl_ca_file = 'ca.crt'\n")
        });
        std::fs::write(data.join("postgresql.auto.conf"), settings).unwrap();
        std::fs::write(data.join("pg_hba.conf"), rule.replace("ANYONE", "all all 127.0.0.1/32")).unwrap();
        cluster.control("restart");
    };
    let connects = |host: &str, options: &str| {
        let url = format!("{}?hostaddr=127.0.0.1&{options}", cluster.url.replace("127.0.0.1", host));
        let ours = project.attempt(&format!("status --store {}", quote(&url)));
        let libpq = Reply::of(project.program("psql").args(["-Xwc", "SELECT 1", &url]));
        assert_eq!(ours.code == Some(0), libpq.code == Some(0), "{host} {options}: {ours:?}\n{libpq:?}");
        ours.code == Some(0)
    };
    let modes = |host: &str, more: &str| {
        let all = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
        all.into_iter().filter(|mode| connects(host, &format!("sslmode={mode}{more}"))).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(modes("localhost", "&sslrootcert=ca.crt"), "disable allow prefer");

    serve(Some("named"), "hostssl ANYONE scram-sha-256");
    assert_eq!(modes("localhost", ""), "allow prefer require");
    assert_eq!(modes("localhost", "&sslrootcert=ca.crt"), "allow prefer require verify-ca verify-full");
    assert_eq!(modes("127.0.0.1", "&sslrootcert=ca.crt"), "allow prefer require verify-ca");
    assert_eq!(modes("localhost", "&sslrootcert=other.crt"), "");
    assert!(connects("localhost", "channel_binding=require"));
    let by_system = format!("status --store {}?sslrootcert=system", cluster.url.replace("127.0.0.1", "localhost"));
    project.refused(&by_system, "UnknownIssuer");
    assert_eq!(Reply::of(project.command(&by_system).env("SSL_CERT_FILE", "ca.crt"))["ok"], true);

    serve(Some("own"), "hostnossl ANYONE scram-sha-256");
    assert_eq!(modes("localhost", ""), "disable allow prefer");
    serve(Some("own"), "hostssl ANYONE cert");
    let identity = "&sslrootcert=own.crt&sslcert=client.crt&sslkey=client.key";
    assert_eq!(modes("localhost", identity), "allow prefer require verify-ca verify-full");
    assert_eq!(modes("127.0.0.1", identity), "allow prefer require verify-ca");
    assert!(!connects("localhost", "sslmode=require"));
}

#!/bin/sh
# Runs in a mount namespace of its own, where it makes throwaway accounts and becomes an sshd on loopback.
# Arguments: its folder, the unpacked packages, the port, the password of the accounts, and the number of nodes.
set -eu
dir=$1 packages=$2 port=$3 password=$4 count=$5
mount -t tmpfs tmpfs /run
mkdir -m 755 /run/sshd /run/bin /run/libexec
cp -a /etc /run/etc
mount --bind /run/etc /etc
mount -t tmpfs tmpfs /var/log

cp "$packages/usr/bin/sudo" /run/bin && chmod 4755 /run/bin/sudo
cp -a /usr/libexec/. "$packages/usr/libexec/." /run/libexec
mount --bind /run/libexec /usr/libexec
cp "$packages"/etc/pam.d/sudo* /etc/pam.d
cat >/etc/sudoers <<END
Defaults !fqdn, !lecture, timestamp_timeout=0
Defaults:picky requiretty
root, trusted, picky ALL=(ALL) NOPASSWD: ALL
asked ALL=(ALL) ALL
END
chmod 440 /etc/sudoers
echo "127.0.0.1 localhost $(hostname)" >/run/hosts && mount --bind /run/hosts /etc/hosts
sed -i '/pam_faildelay/d; /^auth.*pam_unix.so/s/$/ nodelay/' /etc/pam.d/*

hash=$(openssl passwd -6 "$password")
grep -q '^sshd:' /etc/passwd || echo 'sshd:x:60999:65534::/run/sshd:/bin/false' >>/etc/passwd
id=61000
for name in trusted asked picky other $(seq -f 'node%g' "$count"); do
  id=$((id + 1))
  echo "$name:x:$id:$id::$dir/$name:/bin/sh" >>/etc/passwd
  echo "$name:x:$id:" >>/etc/group
  echo "$name:$hash:19000::::::" >>/etc/shadow
  mkdir -m 755 "$dir/$name" && chown "$id:$id" "$dir/$name"
done

cat >"$dir/sshd_config" <<END
ListenAddress 127.0.0.1:$port
HostKey $dir/host_key
PidFile none
AuthorizedKeysFile $dir/key.pub
PermitRootLogin no
PrintLastLog no
StrictModes no
MaxStartups 1000
Subsystem sftp internal-sftp
SetEnv PATH=/run/bin:/usr/bin:/bin
END
LD_LIBRARY_PATH=$(echo "$packages"/usr/lib/*-linux-gnu) exec "$packages/usr/sbin/sshd" -D -e -f "$dir/sshd_config"

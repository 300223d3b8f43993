- hosts: localhost
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: Get JSON
      uri: {url: "{{ http_url }}/echo?a=1", headers: {X-Count: 5}, return_content: true}
    - name: Post JSON
      uri: {url: "{{ http_url }}/echo", method: post, body: {b: [1, é], a: true}, body_format: json}
    - name: Post a form
      uri: {url: "{{ http_url }}/echo", method: POST, body: {q: a b&c*, n: [1, 2]}, body_format: form-urlencoded}
    - name: Put a file
      uri: {url: "{{ http_url }}/echo", method: PUT, src: hello.txt}
    - name: Unwanted status
      uri: {url: "{{ http_url }}/status/503"}
    - name: Wanted error status
      uri: {url: "{{ http_url }}/status/404", status_code: [200, 404]}
    - name: Challenge
      uri: {url: "{{ http_url }}/basic", user: ada, password: lovelace, return_content: true}
    - name: Redirect
      uri: {url: "{{ http_url }}/redirect/302?to=/cookies"}
    - name: Redirect of a post
      uri: {url: "{{ http_url }}/redirect/302?to=/echo", method: POST, status_code: 302}
    - name: Compressed
      uri: {url: "{{ http_url }}/gzip", return_content: true}
    - name: Silence
      uri: {url: "{{ http_url }}/silent", timeout: 1}
    - name: Save a reply
      uri: {url: "{{ http_url }}/files/hello.txt", dest: "{{ scratch }}/saved", mode: "0600"}
    - name: Request skipped by creates
      uri: {url: "{{ http_url }}/echo", creates: "{{ scratch }}/saved"}
    - name: Download
      get_url: {url: "{{ http_url }}/files/hello.txt", dest: "{{ scratch }}/hello", mode: "0755"}
    - name: Download not modified
      get_url: {url: "{{ http_url }}/files/hello.txt", dest: "{{ scratch }}/hello"}
    - name: Download with a matching checksum
      get_url: {url: "{{ http_url }}/files/hello.txt", dest: "{{ scratch }}/hello", checksum: "sha256:{{ http_url }}/files/SHA256SUMS"}
    - name: Download with a wrong checksum
      get_url: {url: "{{ http_url }}/files/hello.txt", dest: "{{ scratch }}/wrong", checksum: "sha1:{{ 'x' | hash('sha1') }}"}
    - name: Download into a folder
      get_url: {url: "{{ http_url }}/named", dest: "{{ scratch }}"}
    - name: Download nothing
      get_url: {url: "{{ http_url }}/missing", dest: "{{ scratch }}/missing"}
    - name: Download into a folder, with an escape in the name
      get_url: {url: "{{ http_url }}/files/hell%6F.txt", dest: "{{ scratch }}"}
    - name: Save into a folder, with an escape in the name
      uri: {url: "{{ http_url }}/files/hell%6F.txt", dest: "{{ scratch }}"}
    - name: Download a missing local file
      get_url: {url: "file://{{ scratch }}/missing", dest: "{{ scratch }}/missing"}
    - name: Post an empty form
      uri: {url: "{{ http_url }}/echo", method: POST, body_format: form-urlencoded}
    - name: Look up a local file
      debug: {msg: "{{ query('url', 'file://' ~ scratch ~ '/hello') }}"}
